"""Lists the words of a question that say nothing of its subject: "how", "do", "I", "my".

They stay in the index, so that a phrase can have them, and are only set aside when a query is
read. Whoosh ships lists for some languages. Here are the words that those lack, and short lists
for more. Words such as "not", "all" and "before" are left out: in a manual they matter.
`unspaced.py` has those of Chinese, Japanese, Korean and Thai.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from whoosh.lang.stopwords import stoplists

from .term_list import key_of

_ENOUGH_TO_TELL = 3
"""So many stop words of another language than the index's show that the query is in that one."""

# For each language: the words that ask, and after the bar the other stop words.
_LISTS = {
    "ar": "كيف ما ماذا متى أين لماذا هل كم أي أية بماذا لمن | من في على إلى عن مع هو هي هم أنا نحن"
    " هذا هذه ذلك تلك الذي التي الذين كان كانت يكون تم يتم أن أو و ثم قد لقد به بها له لها لي فيه"
    " فيها يمكن يمكنني أستطيع أريد عند عندما",
    "bg": "как какво какъв каква кой коя кое кои кога къде защо колко ли | аз ми моя моята си се"
    " да е са съм на в във за от с със и или това този тази мога може",
    "ca": "com què quin quina quins quines qui quan on quant | jo em meu meva el la els les l un"
    " una de d del a al en amb per i o és són va puc pot es que",
    "cs": "jak co kdo kdy kde proč který která které jaký jaká jaké kolik | já mi můj moje své"
    " svůj si se je jsou byl byla jsem v ve na do z s o k pro a nebo to mohu můžu lze",
    "da": "hvordan hvad hvem hvornår hvor hvorfor hvilken hvilket hvilke | kan mit mine",
    "de": "wie was wer wen wem wessen wann wo woher wohin womit wodurch wofür warum wieso weshalb"
    " welche welcher welches welchen welchem | wurde wurden gibt viele lässt möchte darf",
    "el": "πώς τι ποιος ποια ποιο ποιοι ποιες ποιον ποιου πότε πού γιατί πόσο πόσα πόσοι πόσες |"
    " εγώ μου ο η το οι τα του της των τον την τη τους τις ένα ένας μια σε στο στη στην στον στα"
    " στις στους με για από και ή να θα είναι ήταν έχει μπορώ μπορεί ότι",
    "en": "how what who whom whose when where why which | i me my we us our you your he him his"
    " she her it its they them their this that these those there a an the am is are was were be"
    " been being do does did have has had can could will would shall should may might must of to"
    " in on at by for from with as into about and or but if than so s t many much please i'm i've"
    " it's what's how's where's who's that's don't doesn't didn't can't won't isn't aren't",
    "es": "cómo qué quién quiénes cuándo dónde cuál cuáles cuánto cuánta cuántos cuántas | puedo"
    " puede pueden quiero hago debo",
    "et": "kuidas mis mida kes millal kus miks milline kas | ma mina mu minu oma see on oli ja või"
    " et saan saab",
    "eu": "nola zer nor noiz non zergatik zein zenbat | ni nik nire da dira du dut dezaket eta edo",
    "fa": "چگونه چطور چه چی چیست کجا چرا کدام آیا چند | من ما را از به در با برای و یا که این آن"
    " یک است بود هست خود کنم میتوانم می توانم",
    "fi": "miten kuinka mikä mitä kuka milloin missä mistä miksi | voin voi voiko voinko",
    "fr": "comment quoi quel quelle quels quelles qui quand où pourquoi combien | les puis peux"
    " peut faire faut veux dois ils elles cette cet",
    "ga": "conas cad céard cé cathain cá | mé mo an na is tá ar ag le do de agus nó i a"
    " féidir liom",
    "he": "איך כיצד מה מי מתי איפה היכן למה מדוע איזה איזו כמה האם | אני שלי את של על עם אל זה זו"
    " הוא היא הם היה או יכול אפשר ניתן",
    "hi": "कैसे क्या कौन कब कहाँ कहां क्यों किस किसे किसने किसके किन कितने कितना कितनी |"
    " मैं मुझे मेरा"
    " मेरी मेरे अपना अपनी अपने का की के को में से पर ने और या है हैं था थी थे हूँ यह वह एक सा सी लिए"
    " करें करूं सकता सकते गया किया जाता",
    "hr": "kako što šta tko ko kada kad gdje gde zašto koji koja koje koliko | ja mi moj moja moju"
    " svoj svoju se je su sam u na za od sa s i ili da li mogu može",
    "hu": "hogyan mi mit ki mikor hol miért melyik milyen mennyi hány | tudom tudok lehet",
    "hy": "ինչպես ինչ ով երբ որտեղ ինչու որ քանի | ես իմ է են եմ էր և ու կամ այս կարող",
    "id": "bagaimana apa apakah siapa kapan mana mengapa kenapa berapa | saya aku cara yang di ke"
    " dari untuk dengan pada dan atau ini itu adalah bisa dapat",
    "it": "come cosa chi quando dove perché quale quali qual quanto quanti quante | posso può devo",
    "lt": "kaip kas ką kada kur kodėl kuris kuri koks kokia kiek ar | aš man mano savo yra buvo"
    " ir arba į iš su galiu galima",
    "ne": "कसरी के को कहिले कहाँ किन कुन कति | म मेरो छ छन् हो थियो र वा मा ले लाई यो त्यो",
    "nl": "hoe wat wie wanneer waar waarom welk welke hoeveel | kun",
    "no": "hvordan hva hvem når hvor hvorfor hvilken hvilket hvilke |",
    "pl": "jak co kto kiedy gdzie dlaczego czy który która które jaki jaka jakie ile | ja mi mój"
    " moja moje swoje swój się jest są był była w we na do z ze o od dla i lub to mogę można",
    "pt": "como quê quem quando onde porque qual quais quanto quantos quantas | é posso pode faço",
    "ro": "cum ce cine când unde care cât câte câți | eu îmi meu mea mele un o unui unei al a ai"
    " ale cel cea de din la în pe cu pentru și sau să se că este e sunt era au fost pot poate lui",
    "ru": "как что кто когда где куда откуда почему зачем какой какая какое какие каком какую каких"
    " каким сколько чем | мои моё свой свои могу это является",
    "sk": "ako čo kto kedy kde prečo ktorý ktorá ktoré aký koľko | ja mi môj moje svoje si sa je"
    " sú som v vo na do z s o pre a alebo môžem",
    "sr": "како шта ко када где зашто који која које колико kako šta kada gde zašto koji | ја мој"
    " моју се је су у на за од са и или да ли могу ja moj moju se je su u na za i da li mogu",
    "sv": "hur vad vem när var varför vilken vilket vilka | gör",
    "ta": "எப்படி என்ன யார் எப்போது எங்கே ஏன் எந்த எத்தனை | நான் என் எனது ஒரு இது அது மற்றும்",
    "tr": "nasıl ne nedir neyi neden niçin nerede kim kimdir hangi hangisi kaç | ben benim bir"
    " olan olarak zaman kadar",
    "uk": "як що хто коли де чому навіщо який яка яке які скільки чи | я мені мій моя моє мої свій"
    " це є був була в у на до з із за для від і й та або можу можна",
    "vi": "sao gì nào ai đâu nhiêu | tôi mình của là làm thế để có được các những một và hoặc"
    " trong với cho đã sẽ này đó khi bao như ở",
}


class StopWords(NamedTuple):
    """Both sets hold keys, as `key_of` gives them."""

    every: frozenset[str]
    asking: frozenset[str]


def stop_words_for(words: Sequence[str], languages: Sequence[str]) -> StopWords:
    """Return the list that fits the words best. German "die" matters in an English query."""
    keys = set(map(key_of, words))

    def count(language: str) -> int:
        return len(keys & _list_of(language).every)

    best = max([language if language in _LISTS else "en" for language in languages], key=count)
    if len(keys) > _ENOUGH_TO_TELL or not all(map(str.isascii, keys)):
        other = max(_LISTS, key=count)
        is_other_script = not any(map(str.isascii, keys & _list_of(other).every))
        if count(other) > count(best) and (count(other) >= _ENOUGH_TO_TELL or is_other_script):
            best = other
    return _list_of(best)


@cache
def _list_of(language: str) -> StopWords:
    asking, others = map(str.split, _LISTS[language].split("|"))
    if language != "en":
        others += stoplists.get(language, ())
    return StopWords(frozenset(map(key_of, asking + others)), frozenset(map(key_of, asking)))
