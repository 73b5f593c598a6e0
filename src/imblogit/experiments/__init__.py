"""The fits behind the figures. Each function takes a random stream and returns one run's rows."""
