"""From statistics to files: results, manifests, figures and tables."""
