from .figures import Figures as Figures
from .figures import Preview as Preview
from .figures import compared as compared
from .figures import silver_figures as silver_figures
from .proposal import ProposalPreview as ProposalPreview
from .proposal import preview_of as preview_of
from .proposal import stage as stage
