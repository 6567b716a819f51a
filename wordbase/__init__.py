"""What both models need, one subpackage for each job. docs/architecture.md walks through them."""
