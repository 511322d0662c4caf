"""The one home of wording: phrases, figures in their units, and claims."""
