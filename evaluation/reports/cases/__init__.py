"""One case across editors: its videos on one timeline, the case browser, and a paper's figure."""
