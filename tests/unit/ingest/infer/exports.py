"""Exports and their signed totals. Rules are proposed from the first file, and load them all."""

# name: (total, the header, each file's rows with ` | ` between them)
EXPORTS = {
    # A flag.
    "one_side": (
        "7.50",
        "Day,Text,Amount,Dr/Cr",
        "2026-05-04,Gym,30.00,Dr | 2026-05-05,Bus,2.50,Dr",
        "2026-05-09,Loan,40.00,Cr",
    ),
    "credits_then_signed_debits": (
        "31.00",
        "Day,Details,Amount",
        "2026-05-04,CREDIT,45.00",
        "2026-05-09,DEBIT,-14.00",
    ),
    "signed_beside_a_flag": (
        "16.00",
        "Day,Type,Amount",
        "2026-05-04,Debit,-4.00 | 2026-05-05,Credit,20.00",
    ),
    "dutch": (
        "88.75",
        "Datum;Naam;Af Bij;Bedrag (EUR)",
        "20260504;Slager;Af;11,25",
        "20260506;Loon;Bij;100,00",
    ),
    "a_number_for_a_sign": ("-6.00", "Day,Amount,Sign", "2026-05-04,10.00,-1 | 2026-05-05,4.00,1"),
    "turkish": ("-5.00", "Tarih;Tutar;Tip", "2026-05-04;12,00;Borç", "2026-05-06;7,00;Alacak"),
    "a_flag_without_its_accents": (
        "-5.00",
        "Data;Valor;Natureza",
        "2026-05-04;12,00;Debito | 2026-05-06;7,00;Credito",
    ),
    "vietnamese": (
        "-5.00",
        "Ngày,Số tiền,Loại",
        "2026-05-04,12.00,Ghi nợ",
        "2026-05-06,7.00,Ghi có",
    ),
    "flag_without_a_header": (
        "-11.00",
        "Day,Shop,Amount,",
        "2026-05-04,Gym,30.00, | 2026-05-05,Bus,2.50, | 2026-05-06,Thanks,21.50,CR",
    ),
    "flag_that_is_empty_so_far": (
        "12.50",
        "Day,Shop,Amount,",
        "2026-05-04,Gym,30.00, | 2026-05-05,Bus,2.50,",
        "2026-05-08,Inn,1.00, | 2026-05-09,Thanks,21.00,CR",
    ),
    "card_types_are_no_flag": (
        "50.00",
        "Day,Card Type,Amount",
        "2026-05-04,Debit,20.00 | 2026-05-05,Credit,30.00",
    ),
    "a_description_is_no_flag": (
        "35.00",
        "Day,Description,Amount",
        "2026-05-04,Deposit,40.00",
        "2026-05-06,Bakery,-5.00",
    ),
    "refunds": (
        "18.00",
        "Day,Type,Amount",
        "2026-05-04,Sale,20.00 | 2026-05-05,Sale,3.00",
        "2026-05-07,Refund,5.00",
    ),
    # A word beside the amount.
    "only_credits_are_marked": (
        "-17.50",
        "Day,Shop,Amount",
        "2026-05-04,Gym,30.00 | 2026-05-05,Thanks,15.00 CR | 2026-05-06,Bus,2.50 | Total,,17.50",
    ),
    "no_credit_yet": (
        "22.50",
        "Day,Shop,Amount",
        "2026-05-04,Gym,30.00 | 2026-05-06,Bus,2.50",
        "2026-05-09,Thanks,10.00CR",
    ),
    "every_amount_is_marked": (
        "1187.60",
        "Tag;Text;Umsatz",
        "2026-05-04;Bahn;12,40 S",
        "2026-05-06;Lohn;1.200,00 H",
    ),
    "a_marked_balance": (
        "-130.00",
        "Day,Text,Amount,Balance",
        "2026-05-04,Gym,30.00(Dr),70.00(Cr) | 2026-05-05,Rent,120.00(Dr),50.00(Dr)",
        "2026-05-09,Loan,20.00(Cr),30.00(Dr)",
    ),
    # Two columns.
    "no_withdrawal_yet": (
        "75.00",
        "Day,Text,Paid out,Paid in",
        "2026-05-04,Loan,,100.00",
        "2026-05-06,Gym,-25.00,",
    ),
    "sides_that_name_their_currency": (
        "20.00",
        "Day,Debit Amount (EUR),Credit Amount (EUR)",
        "2026-05-04,-5.00,",
        "2026-05-06,,25.00",
    ),
    "italian": (
        "60.00",
        "Data;Causale;Uscite;Entrate",
        "2026-05-04;Treno;40,00;0,00",
        "2026-05-06;Paga;0,00;100,00",
    ),
    "beside_their_currencies": (
        "3.10",
        "Day,Text,Change,,Left,",
        "2026-05-04,Coupon,GBP,5.00,GBP,25.00 | 2026-05-05,Levy,GBP,-1.90,GBP,23.10",
    ),
    # A running balance, in words that are not known.
    "finnish_newest_first": (
        "57.00",
        "Päivä;Saaja;Otot;Panot;Jäljellä",
        "2026-05-06;Juna;13,00;;157,00 | 2026-05-05;Palkka;;90,00;170,00"
        " | 2026-05-04;Kauppa;20,00;;80,00",
    ),
    "one_side_and_a_balance": (
        "10.00",
        "Päivä;Saaja;Otot;Panot;Jäljellä",
        "2026-05-04;Kauppa;20,00;;80,00 | 2026-05-05;Juna;5,00;;75,00",
        "2026-05-08;Palkka;;35,00;110,00",
    ),
    "a_flag_that_is_learnt": (
        "12.00",
        "Diena,Kryptis,Kiekis,Likutis",
        "2026-05-04,Į,10.00,110.00 | 2026-05-05,Iš,4.00,106.00 | 2026-05-06,Į,6.00,112.00",
    ),
    "a_fee_that_is_zero_so_far": (
        "-16.50",
        "Day,Amount,Fee,State,Balance",
        "2026-05-04,-4.00,0.00,COMPLETED,96.00 | 2026-05-05,-2.00,0.00,COMPLETED,94.00",
        "2026-05-07,-10.00,0.50,COMPLETED,83.50 | 2026-05-07,-9.00,0.00,REVERTED,",
    ),
    "overlapping_downloads": (
        "-9.00",
        "Day,Amount,Balance",
        "2026-05-04,-4.00,96.00 | 2026-05-05,-2.00,94.00",
        "2026-05-05,-2.00,94.00 | 2026-05-06,-3.00,91.00",
    ),
    # Several amounts.
    "net_of_fees": ("9.70", "Day,Brutto,Gebühr,Netto", "2026-05-04,10.00,-0.30,9.70"),
    "with_vat": ("12.00", "Day,Net,VAT,Gross", "2026-05-04,10.00,2.00,12.00"),
    "paid_abroad": ("-8.00", "Day,Original Amount,Amount", "2026-05-04,-10.00,-8.00"),
    "finer_prices_later": (
        "9.2505",
        "OrderID,Product,Qty,UnitPrice",
        "5001,Nail,4,0.50 | 5002,Glue,1,3.50",
        "5003,Rope,1.5,2.50 | 5003,Pin,4,0.000125",
    ),
    "a_total_on_each_line": (
        "9.00",
        "Order,Product,Quantity,Price,Order Total",
        "A1,Nail,4,0.50,9.00 | A1,Glue,2,3.50,9.00",
    ),
    "trades_and_their_commission": (
        "-15.00",
        "Day,Side,Shares,Price,Commission",
        "2026-05-04,Buy,10,2.50,1.00",
        "2026-05-06,Sell,4,3.00,1.00",
    ),
    # No keys.
    "ids_start_again": (
        "-6.00",
        "ID,Day,Amount",
        "1,2026-05-04,-1.00 | 2,2026-05-05,-2.00",
        "1,2026-05-07,-3.00",
    ),
    "references_recur": (
        "-900.00",
        "Reference,Day,Amount",
        "FLAT2,2026-05-04,-450.00",
        "FLAT2,2026-06-04,-450.00",
    ),
    # Lines that do not count.
    "nothing_pending_yet": (
        "-12.00",
        "Tag;Betrag;Info",
        "2026-05-04;-5,00;Umsatz gebucht",
        "2026-05-06;-7,00;Umsatz gebucht | 2026-05-07;-9,00;Umsatz vorgemerkt",
    ),
    "booked_under_the_same_id": (
        "-28.00",
        "Transaction ID,Day,Amount,Status",
        "t1,2026-05-04,-5.00,Settled | t2,2026-05-05,-20.00,Pending",
        "t2,2026-05-06,-23.00,Settled | t3,2026-05-06,-70.00,Declined",
    ),
    "pending_for_a_date": (
        "-7.00",
        "Day,Shop,Amount",
        "Pending,Inn,-20.00 | 2026-05-05,Bus,-2.00 | 2026-05-04,Gym,-5.00",
    ),
    "pending_is_true": (
        "-5.00",
        "Day,Amount,Pending",
        "2026-05-04,-5.00,false",
        "2026-05-06,-9.00,true",
    ),
    "pending_moves_the_balance": (
        "-3.00",
        "Day,Status,Net,Balance",
        "2026-05-04,Completed,-8.00,-8.00 | 2026-05-05,Pending,8.00,0.00"
        " | 2026-05-06,Completed,-3.00,-3.00",
    ),
    "a_status_of_the_other_gender": (
        "-5.00",
        "Fecha;Importe;Estado",
        "2026-05-04;-5,00;Completada",
        "2026-05-06;-9,00;Rechazada",
    ),
    "a_greek_status": (
        "-14.00",
        "Ημέρα;Ποσό;Κατάσταση",
        "2026-05-04;-5,00;Ολοκληρώθηκε | 2026-05-05;-9,00;Εκκρεμεί",
        "2026-05-06;-9,00;Ολοκληρώθηκε",
    ),
    "a_closed_trade": (
        "15.00",
        "交易时间,收/支,金额,交易状态",
        "2026-05-04,支出,5.00,交易成功 | 2026-05-05,收入,20.00,交易成功"
        " | 2026-05-06,支出,9.00,交易关闭",
    ),
    "memos_leave_the_balance_alone": (
        "13.00",
        "Day,Status,Net,Balance,Balance Impact",
        "2026-05-04,Completed,20.00,20.00,Credit | 2026-05-05,Completed,-3.00,17.00,Debit",
        "2026-05-06,Completed,-4.00,17.00,Memo | 2026-05-07,Pending,-4.00,13.00,Debit",
    ),
    "pending_in_the_description": (
        "-14.00",
        "Day,Description,Amount",
        "2026-05-04,Pending Press Ltd,-5.00 | 2026-05-05,PENDING - Inn,-8.00",
        "2026-05-06,Inn,-9.00 | 2026-05-07,PENDING - Bus,-2.00",
    ),
    "pending_in_a_later_description": (
        "-14.00",
        "Day,Details,Amount",
        "2026-05-04,Gym,-5.00",
        "2026-05-05,PENDING - Inn,-8.00 | 2026-05-05,Pending: Bus,-2.00",
        "2026-05-06,Inn,-9.00",
    ),
    "pending_has_no_balance": (
        "-17.00",
        "Day,Shop,Amount,Balance",
        "2026-05-06,Inn,-8.00, | 2026-05-05,Bus,-3.00,92.00 | 2026-05-04,Gym,-5.00,95.00",
        "2026-05-08,Spa,-1.00, | 2026-05-07,Inn,-9.00,83.00",
    ),
    "a_balance_once_a_day": (
        "-17.00",
        "Day,Shop,Amount,Balance",
        "2026-05-05,Bus,-3.00,92.00 | 2026-05-04,Gym,-5.00,95.00 | 2026-05-04,Inn,-9.00,",
    ),
    "an_unknown_status_has_no_balance": (
        "-17.00",
        "Tarehe,Kiasi,Salio,Hali",
        "2026-05-04,-5.00,95.00,Imekamilika | 2026-05-05,-3.00,92.00,Imekamilika"
        " | 2026-05-06,-8.00,,Inasubiri",
        "2026-05-07,-9.00,83.00,Imekamilika | 2026-05-08,-1.00,,Inasubiri",
    ),
    "credits_are_negative": (
        "14.50",
        "Day,Shop,Debit,Credit",
        "2026-05-04,Inn,5.50, | 2026-05-05,Repayment,,-20.00",
    ),
    "sides_that_are_named_for_the_account": (
        "15.50",
        "Dato;Ut fra konto;Inn på konto",
        "2026-05-04;4,50; | 2026-05-05;;20,00",
    ),
    "sides_in_a_currency": (
        "15.50",
        "Datum;Gutschrift in EUR;Lastschrift in EUR",
        "2026-05-04;;-4.50 | 2026-05-05;20.00;",
    ),
    "a_foreign_amount_in_words": (
        "-9.50",
        "Day,Amount,Foreign Amount",
        "2026-05-04,-4.50,",
        "2026-05-05,-5.00,USD 6.25 converted at 1.25",
    ),
    "no_header_and_one_side_so_far": (
        "-14.50",
        "",
        "2026-05-04,Inn,4.50,,x | 2026-05-05,Bus,1.00,,x",
        "2026-05-06,Repayment,,20.00,x",
    ),
    "no_header_and_two_sides_with_signs": (
        "15.50",
        "",
        "2026-05-04,Inn,-4.50, | 2026-05-05,Pay,,20.00",
    ),
    "no_header_and_decimal_commas": (
        "15.50",
        "",
        "EUR\t20260504\t80,00\t75,50\t-4,50\tInn | EUR\t20260505\t75,50\t95,50\t20,00\tPay",
    ),
    "no_header_and_one_payment": ("-4.50", "", "2026-05-04,-4.50,Inn,+95.50"),
    "the_other_side_is_only_on_the_first_row": (
        "44.50",
        "Tarehe,Maelezo,Kutoa,Kuweka,Salio",
        "2026-05-04,Kazi,,50.00,150.00 | 2026-05-05,Duka,3.25,,146.75"
        " | 2026-05-06,Basi,2.25,,144.50",
    ),
    "a_pending_invoice_is_owed": (
        "30.00",
        "Status,Invoice,Total",
        "paid,A1,10.00 | pending,A2,20.00",
    ),
    "turnovers": (
        "41.50",
        "Kuupäev,Selgitus,Summa,Deebet/Kreedit",
        "2026-05-01,Algsaldo,310.20,K | 2026-05-04,Pood,8.50,D | 2026-05-05,Palk,50.00,K"
        " | 2026-05-31,Käive,8.50,D | 2026-05-31,Käive,50.00,K | 2026-05-31,Lõppsaldo,351.70,K",
        "2026-06-01,Algsaldo,351.70,K | 2026-06-04,Pood,3.20,D | 2026-06-05,Rong,4.10,D"
        " | 2026-06-06,Tagasi,7.30,K | 2026-06-30,Käive,7.30,D | 2026-06-30,Käive,7.30,K"
        " | 2026-06-30,Lõppsaldo,351.70,K",
    ),
    "balances_in_words_that_are_not_known": (
        "-1.30",
        "Datums,Teksts,Summa,D/K",
        "2026-05-01,Sākuma atlikums,310.20,K | 2026-05-04,Veikals,8.50,D | 2026-05-05,Alga,7.20,K"
        " | 2026-05-31,Beigu atlikums,308.90,K",
    ),
    "a_remark_after_a_date": (
        "5.25",
        "Date,Action,Amount",
        "05/18/2026 as of 05/15/2026,Coupon,4.00 | 05/19/2026,Interest,1.25",
    ),
}


# The last row of each is quarantined, and the total is that of the others.
SURPRISES = {
    "a_new_status": (
        "-7.00",
        "Day,Amount,Status",
        "2026-05-04,-5.00,Posted",
        "2026-05-05,-2.00,CLEARED | 2026-05-06,-9.00,On hold",
    ),
    "a_new_status_where_none_is_known": (
        "-5.00",
        "Day,Amount,Status",
        "2026-05-04,-5.00,Reconciled",
        "2026-05-06,-9.00,Provisional",
    ),
    "a_new_word_under_an_unknown_header": (
        "3.00",
        "Tarehe,Kiasi,Hali",
        "2026-05-04,-5.00,Imekamilika | 2026-05-05,9.00,Imekamilika | 2026-05-06,-1.00,Imekamilika",
        "2026-05-07,-9.00,Inasubiri",
    ),
    "a_line_without_a_balance": (
        "-8.00",
        "Day,Shop,Amount,Balance",
        "2026-05-04,Gym,-5.00,95.00 | 2026-05-04,Bus,-3.00,92.00",
        "2026-05-06,Inn,-9.00,",
    ),
    "a_negative_credit": (
        "-5.00",
        "Day,Shop,Debit,Credit",
        "2026-05-04,Gym,5.00,",
        "2026-05-06,Repayment,,-9.00",
    ),
    "a_number_beside_the_amount": (
        "-5.00",
        "",
        "2026-05-04,Gym,-5.00,",
        "2026-05-06,Cheque,-9.00,1041",
    ),
}


def files_of(name):
    _, header, *files = (EXPORTS | SURPRISES)[name]
    return ["".join(f"{line}\n" for line in (header, *rows.split(" | ")) if line) for rows in files]
