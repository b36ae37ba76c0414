"""J, F and T as pure functions on arrays."""
