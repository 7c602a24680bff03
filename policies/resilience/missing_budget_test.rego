package resilience.missing_budget_test

import data.resilience.missing_budget

results(given) := found if found := missing_budget.warn with input as given

test_several_replicas_need_one if {
	count(results({"replicas": 2, "budgets": 0})) == 1
	count(results({"replicas": 2, "budgets": 1})) == 0
	count(results({"replicas": 1, "budgets": 0})) == 0
	count(results({"replicas": "[unknown]", "budgets": 0})) == 0
}
