"""The plan of jobs, their costs, and running one."""
