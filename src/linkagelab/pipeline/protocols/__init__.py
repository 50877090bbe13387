"""How a learner is trained and scored on a problem."""
