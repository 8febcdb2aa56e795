source: club
entities:
  member:
    key: id
    renamed_from: [patron]
    without_manifest: {settle_seconds: 0}
    columns: {id: text, name: text}
  fee:
    key: [id, day]
    version: seq
    currency: {code: GBP}
    columns: {id: text, seq: integer, day: date, member_id: text, amount: money}
    parents:
      - {entity: member, columns: member_id}
  locker:
    kind: snapshot
    key: id
    columns: {id: text}
pull:
  - {kind: folder, entity: locker, folder: inbox, files: "*.csv", as_of: name, settle_seconds: 0}
