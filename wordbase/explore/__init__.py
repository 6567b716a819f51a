"""One offline HTML page for exploring a model of either kind."""
