"""Signs in human languages other than English that a line must not be rewritten.

They only withhold a fix, so a word that also has a harmless sense may stand here.
"""

import re

from docsfab.runtime.system.text.patterns import lazy_pattern


def _any_of(words: str, unspaced: str) -> re.Pattern[str]:
    """A word that ends in `*` is a stem. `unspaced` is for scripts without word boundaries."""
    choices = "|".join(words.split()).replace("*", r"\w*").replace("_", r"\s+")
    return lazy_pattern(rf"(?i)(?<![\w`-])(?:{choices})(?![\w`-])|{'|'.join(unspaced.split())}")


# "Formerly", "was called", "renamed", "old", "no longer", "deprecated" and "migration".
_PAST = _any_of(
    "früher* vorher* bisher* ehemal* zuvor hieß* hiess* umbenannt veraltet* alte[nmrs]? ältere* "
    "wurden? nicht_mehr "
    "auparavant anciens? ancienne* autrefois précédemment étai(?:t|ent) s.appelai* renommée?s? "
    "a_été ont_été obsolètes? dépréciée?s? n.[a-zé]+_plus "
    "antes anterior(?:es|mente)? antig[uo]* llamaba* chamava* renombrad* renomead* obsolet[oa]s? "
    "eran? fue foi ya_no não_(?:é_)?mais migraci[óo]n migração "
    "precedentemente in_precedenza prima chiamava* rinominat* vecchi* non_(?:è_)?più migrazione "
    "voorheen vroeger eerder heette hernoemd oude verouderd* niet_meer "
    "tidigare tidligere hette omdöpt* gamla gamle aiemmin "
    "wcześniej dawniej poprzedni* nazywał* przestarzał* był[aoy]? dříve jmenoval* korábban "
    "önceden eskiden eski daha_önce sebelumnya dulu(?:nya)? trước_đây "
    "раньше ранее прежде прежн* называл* переимен* устарел* устаревш* стары* старо* старая "
    "был[аои]? больше_не миграци* раніше називав* перейменов* застаріл* παλαιότερα",
    "以前 之前 此前 先前 曾经 曾經 曾用 曾名 原名 原来 原來 原先 旧 舊 更名 改名 已重命名 重命名为 "
    "已移除 已删除 弃用 棄用 废弃 廢棄 不再 迁移 遷移 "
    "かつて 従来 でした だった されました ていました 非推奨 廃止 移行 "
    "이전 예전 기존 였습니다 었습니다 더.이상 سابقا قبلا בעבר पहले เดิม",
)
# "Until", "before" or "since" with a version, on whichever side the language puts it.
_UP_TO_A_VERSION = lazy_pattern(
    r"(?i)\b(?:bis|vor|seit|avant|depuis|jusqu.(?:à|en)|hasta|desde|até|fino|tot|voor|före|przed|до)"
    r"(?: \w+){0,2} v?\d+\.[\dx]|\d\.[\dx]+ ?(?:版本?)? ?(?:まで|より前|以下|前|까지)"
)
_REASON = _any_of(
    "weil denn daher deshalb damit parce_qu* donc puisqu* afin_d* porque ya_que por_lo_tanto pois "
    "portanto perché quindi poiché omdat dus eftersom ponieważ dlatego protože çünkü karena "
    "потому поэтому так_как оскільки",
    "因为 因為 因此 所以 由于 由於 意味着 相当于 即 ため ので つまり 때문 따라서",
)


def tells_of_the_past(text: str) -> bool:
    return bool(_PAST.search(text) or _UP_TO_A_VERSION.search(text))


def gives_a_reason(text: str) -> bool:
    return bool(_REASON.search(text))
