"""The trained model: clauses, weights, explanations, senses, exports and plots."""
