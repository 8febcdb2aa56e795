alter table {{ table | relation }} alter column {{ column | quote }} {{ 'set mask ops.' ~ function if function else 'drop mask' }}
