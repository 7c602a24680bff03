package load

// Host is what the command offers beyond a library caller, whose Host is zero.
type Host struct{}
