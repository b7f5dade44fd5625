"""`merge`: several runs of one editor as one."""
