"""One module for each family of tasks, named as the family is."""
