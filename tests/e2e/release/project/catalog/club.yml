owner: Club secretary
domain: Membership
entities:
  member:
    columns: {id: {personal: pseudonym}, name: {personal: direct}}
  fee:
    columns: {id: {personal: none}, member_id: {personal: pseudonym}}
  locker:
    columns: {id: {personal: none}}
