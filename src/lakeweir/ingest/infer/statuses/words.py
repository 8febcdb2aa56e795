"""What senders call a line that is booked, pending or failed, in each language."""

# ruff: noqa: RUF001
from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    """One language's status words, comma-separated. Endings go in brackets: `cancelad(o|a)`."""

    booked: str
    pending: str
    failed: str

    def words(self, *states: str) -> list[str]:
        listed = (word for state in states for word in getattr(self, state).split(","))
        parts = (word.removesuffix(")").partition("(") for word in listed)
        return [stem + ending for stem, _, endings in parts for ending in endings.split("|")]


STATES = ("booked", "pending", "failed")
ENGLISH = Language(
    "posted,booked,complete,completed,cleared,settled,succeeded,success,successful,executed,"
    "processed,paid,captured,approved,done,confirmed,ok",
    "pending,authorised,authorized,processing,scheduled,reserved,in progress,uncaptured",
    "failed,declined,denied,rejected,reverted,cancelled,canceled,expired,void,voided,refused,unsuccessful",
)
LANGUAGES = (
    ENGLISH,
    Language("book", "pdng,info", "rjct"),
    Language(
        "gebucht,umsatz gebucht,abgeschlossen,ausgeführt,erfolgreich",
        "vorgemerkt,umsatz vorgemerkt,ausstehend",
        "abgelehnt,fehlgeschlagen,storniert",
    ),
    Language(
        "comptabilisé(|e),terminé(|e),effectué(|e),exécuté(|e),validé(|e),réussi(|e)",
        "en attente,en cours,à venir",
        "refusé(|e),rejeté(|e),annulé(|e),échoué(|e)",
    ),
    Language(
        "contabilizad(o|a),completad(o|a),realizad(o|a),liquidad(o|a),concluíd(o|a),efetivad(o|a),"
        "aprobad(o|a),aprovad(o|a),exitos(o|a)",
        "pendiente,pendente,retenid(o|a),en proceso,agendad(o|a)",
        "rechazad(o|a),denegad(o|a),recusad(o|a),cancelad(o|a),fallid(o|a)",
    ),
    Language(
        "contabilizzat(o|a),eseguit(o|a),completat(o|a)",
        "in attesa,in sospeso,autorizzat(o|a),non contabilizzat(o|a),",
        "rifiutat(o|a),annullat(o|a)",
    ),
    Language(
        "geboekt,voltooid,verwerkt,geslaagd", "in behandeling,gereserveerd", "geweigerd,mislukt"
    ),
    Language(
        "bokförd,bokfört,bokført,bogført,utförd,udført",
        "reserverat,reserverad,reservert,reserveret,preliminär,venter",
        "nekad,avvist,afvist",
    ),
    Language(
        "zaksięgowan(a|e|o|y),zrealizowan(a|e|o|y)",
        "oczekując(a|e|y),blokada",
        "odrzucon(a|e|o|y),anulowan(a|e|o|y)",
    ),
    Language("toteutunut,kirjattu", "odottaa,varaus,katevaraus", "hylätty,peruttu"),
    Language(
        "zaúčtován(o|a),proveden(o|a)", "čeká,blokace,nezaúčtován(o|a)", "zamítnut(o|a),zrušen(o|a)"
    ),
    Language(
        "выполнен(|а|о),проведен(|а|о)", "в обработке,ожидает", "отклонен(|а|о),отменен(|а|о)"
    ),
    Language("確定,完了", "未確定,保留中,処理中", "失敗,取消"),
    Language(
        "交易成功,支付成功,成功,已完成,已入账,已存入零钱,已收钱,已转账",
        "处理中,待入账,未入账,等待付款",
        "交易关闭,交易失败,失败,已取消",
    ),
    Language("완료,정상", "대기,처리중", "실패,거절"),
    Language(
        "tamamlandı,başarılı,gerçekleşti", "provizyonda,beklemede,bekliyor", "başarısız,iptal"
    ),
    Language("ολοκληρώθηκε,εκτελέστηκε", "σε εκκρεμότητα,εκκρεμεί", "απορρίφθηκε,ακυρώθηκε"),
    Language("könyvelt,teljesült", "függőben,függő,zárolt", "elutasítva,sikertelen"),
    Language(
        "finalizat(ă|a),procesat(ă|a)", "în așteptare,in asteptare", "respins(ă|a),anulat(ă|a)"
    ),
    Language("berhasil,sukses", "tertunda,menunggu,pend", "gagal,dibatalkan"),
    Language("thành công,hoàn thành", "đang xử lý,chờ xử lý", "thất bại,đã hủy"),
)
