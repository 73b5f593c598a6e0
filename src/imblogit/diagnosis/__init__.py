"""From a user's data to findings, a saved model and a report; and that model on new data."""
