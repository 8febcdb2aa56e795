from .intake import Everything as Everything
