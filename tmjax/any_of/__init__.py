"""The default machine: clauses such as `lunar OR moon`, learned from windows of text."""
