"""The numerical core of the multilevel models. It sees arrays, never tables or names."""
