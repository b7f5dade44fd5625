"""Work folders to dataset folders."""
