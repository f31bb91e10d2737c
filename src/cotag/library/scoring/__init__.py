"""From stored embeddings and labels to scores, tags and explanations."""
