from .figures import (
    Figures as Figures,
    Preview as Preview,
    compared as compared,
    silver_figures as silver_figures,
)
from .proposal import ProposalPreview as ProposalPreview, preview_of as preview_of, stage as stage
