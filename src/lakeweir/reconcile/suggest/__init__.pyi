from .choice import Suggestion as Suggestion, suggest_matches as suggest_matches
