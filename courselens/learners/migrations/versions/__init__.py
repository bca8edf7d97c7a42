"""One module for each change of the tables. None is edited once it has been released."""
