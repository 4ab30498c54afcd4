"""Binary node embeddings and link scoring for battery-powered devices."""
