"""`linkagelab analyze` and `linkagelab predict`: the interactions in one table."""
