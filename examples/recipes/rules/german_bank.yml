source: german_bank
entities:
  german_bank_line:
    kind: lines
    files_overlap: true
    currency: {column: currency}
    file:
      encoding: cp1252
      decimal_mark: ","
      date_order: dmy
    balance: {column: balance, amount: amount}
    columns:
      booked_on: {type: date, from: Buchung, required: true}
      counterparty: {type: text, from: Auftraggeber/Empfänger}
      purpose: {type: text, from: Verwendungszweck}
      balance: {type: money, from: Saldo, required: true}
      amount: {type: money, from: Betrag, required: true}
      currency: {type: text, from: "Währung#2"}
