"""What a few dozen records cannot teach about English: which words say little, and which mean the same."""

from collections import defaultdict

from memory.sync.words import stem

# A question is as likely to be put with one of these as with another, so a record need not have it.
_EVERYDAY = """
    able actually after allow already always another anymore approach appropriate available back bad
    become before belong best better between bring call case choose come correct current deal decide
    decision different down easy end enough even ever every exactly exist expect explain favor find first
    follow get give go good handle happen help instead keep kind know last learn less let like live long
    look lot make many matter mean mention need never new next now off often ok okay old once one over
    own people person pick place please point possible prefer project proper put really reason recommend
    right rule same say see set show side simply since somewhere sort start stay still stop suppose sure
    take team tell thing think through time today together try two under until up use usual want way well
    whole work write wrong
"""
# Words of one line stand in for each other, at a discount.
_ALIKE = """
    add create insert append
    remove delete drop erase purge rid
    change modify edit alter update amend
    store save persist keep
    fetch download retrieve
    send emit publish
    start launch boot startup
    stop halt shutdown terminate kill
    build compile
    lint linter
    format formatter
    deploy release ship rollout
    install setup
    fail failure error crash exception bug break
    retry reattempt
    timeout deadline expire
    slow latency performance speed fast
    check verify validate
    require mandatory compulsory
    forbid ban prohibit disallow
    replace supersede
    separate split divide
    merge combine join
    duplicate copy repeat twice
    sort order
    search query lookup
    folder directory subfolder subdirectory dir
    name call label
    title heading headline header
    document doc documentation
    link url hyperlink reference
    image picture figure diagram
    identifier id
    category group classify tag
    status state
    option alternative
    config configuration setting
    parameter argument param arg
    function method
    library package dependency module
    repository repo
    database db
    server host machine instance
    environment env
    production prod
    application app
    authentication auth login signin
    authorization permission privilege
    password secret credential
    encrypt encryption cipher
    certificate cert tls ssl
    monitor metric observability
    queue broker
    job task
    concurrent parallel
    limit maximum max cap quota
    minimum min
    size length
    cost price expensive
    money currency payment
    customer client user
    website site web
    ui interface frontend
    postgres postgresql
    kubernetes k8s
    javascript js
    typescript ts
    mongo mongodb
    os platform
"""

EVERYDAY = frozenset(map(stem, _EVERYDAY.split()))
SYNONYMS: dict[str, set[str]] = defaultdict(set)
for _line in _ALIKE.splitlines():
    for _term in (_terms := set(map(stem, _line.split()))):
        SYNONYMS[_term] |= _terms - {_term}
