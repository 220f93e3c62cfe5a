//! What a button's label means, in the languages that phones ship with.
//!
//! A label that is in no list means nothing, and the caller must then name the button.

use crate::fold;
use crate::fold::contains_words;

/// The stem of "allow", which "Don't Allow" holds too.
const ALLOW: &str = "allow|erlaub|zulass|autoris|permit|permet|consent|toesta|sta toe|tillåt|tillad|tillat|salli|\
    pozwal|zezw|povol|engedélye|dopus|dozvol|izin|benarkan|cho phép|разреш|дозвол|επιτρ|سماح|אפשר|\
    अनुमति|อนุญาต|允许|允許|許可|허용";

/// Words that turn "allow" into its opposite.
const NOT: &str = "don't|dont|do not|not|never|nicht|nie|ne|pas|no|non|não|nu|niet|inte|ikke|älä|nem|\
    verme|jangan|tidak|không|не|μην|όχι|عدم|لا|אל|אין|לא|न|नहीं|ไม่|不|しない|안 함|안함";

/// Where the negation is part of the word, or splits it.
const FORBID: &str = "disallow|sta niet|nepovol|nedopus|nedozvol|neleist|запре|заборон";

const REFUSE: &str = "cancel|no|no thanks|no, thanks|not now|later|maybe later|close|dismiss|deny|decline|skip|\
    ask app not to track|keep only while using|abbrechen|nein|später|nicht jetzt|schließen|ablehnen|\
    annuler|non|plus tard|fermer|refuser|cancelar|ahora no|más tarde|cerrar|denegar|rechazar|não|agora não|\
    fechar|negar|recusar|annulla|non ora|chiudi|rifiuta|annuleer|annuleren|nee|weiger|weigeren|sluiten|\
    avbryt|nej|nei|annuller|kumoa|peruuta|ei|anuluj|nie|odmów|zrušit|zrušiť|ne|mégsem|mégse|nem|tiltás|\
    anulează|nu|vazgeç|iptal|hayır|kapat|reddet|şimdi değil|batal|batalkan|tidak|tolak|hủy|không|từ chối|\
    отмена|отменить|нет|не сейчас|закрыть|отклонить|скасувати|ні|ακύρωση|όχι|إلغاء|لا|رفض|إغلاق|ביטול|לא|\
    रद्द करें|नहीं|ยกเลิก|ปฏิเสธ|取消|否|拒绝|拒絕|关闭|關閉|以后|稍后|暂不|要求app不跟踪|キャンセル|いいえ|閉じる|\
    あとで|後で|今はしない|취소|아니요|거부|닫기|나중에";

const AGREE: &str = "ok|okay|yes|continue|accept|agree|confirm|got it|ja|weiter|fortfahren|akzeptieren|oui|\
    continuer|accepter|sí|aceptar|continuar|sim|aceitar|sì|continua|accetta|kyllä|tak|ano|igen|da|tamam|\
    evet|devam|oke|ya|có|đồng ý|ок|да|так|ναι|نعم|حسنًا|موافق|כן|אישור|हाँ|ठीक है|ตกลง|好|好的|确定|確定|确认|\
    確認|是|同意|はい|続ける|확인|예";

fn entries(list: &str) -> impl Iterator<Item = String> {
    list.split('|').map(fold)
}

/// Whether a folded label has a word that starts with one of the stems.
fn has_stem(label: &str, stems: &str) -> bool {
    entries(stems).any(|stem| {
        let starts_word =
            |(at, _): (usize, &str)| !label[..at].ends_with(|c: char| c.is_ascii_alphabetic());
        label.match_indices(&stem).any(starts_word)
    })
}

fn forbids(label: &str) -> bool {
    has_stem(label, FORBID)
        || has_stem(label, ALLOW) && entries(NOT).any(|not| contains_words(label, &not))
}

pub fn speaks_of_permission(label: &str) -> bool {
    let label = fold(label);
    has_stem(&label, ALLOW) || has_stem(&label, FORBID)
}

pub fn grants(label: &str) -> bool {
    let label = fold(label);
    has_stem(&label, ALLOW) && !forbids(&label)
}

pub fn refuses(label: &str) -> bool {
    let label = fold(label);
    forbids(&label) || entries(REFUSE).any(|word| word == label)
}

pub fn agrees(label: &str) -> bool {
    let label = fold(label);
    entries(AGREE).any(|word| word == label)
}
