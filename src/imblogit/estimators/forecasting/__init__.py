"""The errors that other numbers of training rows would give, from one pilot sample."""
