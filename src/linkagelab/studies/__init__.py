"""What the two studies print and state, judged against our results."""
