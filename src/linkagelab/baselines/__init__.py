"""The learners that the gESMC study compares against: C4.5 and pairwise SVMs."""
