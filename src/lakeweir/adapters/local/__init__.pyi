from .folder import FolderStore as FolderStore
from .folder import LenientFolderStore as LenientFolderStore
from .locks import FileLeases as FileLeases
from .variables import Variables as Variables
