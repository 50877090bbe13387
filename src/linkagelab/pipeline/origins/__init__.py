"""Where rows come from. Each module offers `table` and `stream` for one kind of problem."""
