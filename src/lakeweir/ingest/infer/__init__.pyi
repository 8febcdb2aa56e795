from .flags import answers as answers, entity_name as entity_name, file_options as file_options
from .interview import Interview as Interview, Question as Question
from .proposal import Proposal as Proposal, Request as Request, adopt as adopt, propose as propose
