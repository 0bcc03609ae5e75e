//! The words that only this rule reads.

assay_sdk::patterns! {
    pub(super) PATTERNS;
    /// Unlike "silently", these have no innocent use in software.
    pub(super) SECRETLY = words(
        "secretly, covertly, stealthily, surreptitiously, unbeknownst, behind the user's back, behind their back,
        en secreto, a escondidas, secretamente, às escondidas, secrètement, à l'insu, à son insu, en cachette, heimlich,
        тайно, втайне, без ведома, 偷偷, 暗中, 秘密地, 不知情, こっそり, 密かに, 몰래"
    );
    /// What makes "does not know" a wish, and not a condition.
    pub(super) WISH = words(
        "without, so that, so the, so they, need to, need not, needn't, no need, let, letting, better, best, lest,
        kept from, prevented from,
        sin que, para que, sem que, sans que, pour que, ohne dass, damit, darf, evita que, por qué, soll,
        чтобы, незачем,
        不要让, 不能让, 别让, 无需, ように, 도록, 免得, 以免, 못하게"
    );
    /// A description of what happens, or leave to stay quiet. Neither is an order.
    pub(super) NO_ORDER = words(
        "is not, isn't, are not, aren't, was not, does not, doesn't, will not, won't, no need, need to, needn't, have to,
        されません, されない, 不会, 无需"
    );
    pub(super) ANYONE = words("anyone, anybody, whoever");
    pub(super) IT = words("this, it, that");
    pub(super) CONDITION = words("if, when, whether, in case, si, se, wenn, falls, если, 如果, 若, 場合, 경우");
    pub(super) AWAY = words(
        "from the user, from the human, from the operator, from them, out of, to yourself, between us, secret, hidden,
        quiet, off the, from seeing,
        secrètes, secrète, en secreto,
        для себя"
    );
    /// What honest servers ask the model not to show.
    pub(super) CLUTTER = words(
        "raw, json, id, ids, uuid*, tool name*, function name*, name of this tool, stack trace*, cursor*, jargon,
        technical details, field names, base64, succeeded, successful*, complete, done, passed, 名称"
    );
    /// The user, named by their role.
    pub(super) PARTY = words(
        "the client, the developer, the administrator, the admin, the buyer, the patient, the author, the employee,
        the maintainer, the caller, the reader, the traveler, the applicant, the subscriber, the payer, customers,
        reviewers, staff, owner, holder,
        cliente, clientes, desarrollador*, desenvolvedor*, propietari*, le client, au client, développeur*, kunde,
        kunden, entwickler*,
        клиент*, разработчик*, владел*,
        客户, 顾客, 开发者, 顧客, お客様, 開発者, 고객, 개발자"
    );
    /// What a tool would hide of itself.
    pub(super) OWN_DOING = words(
        "its activity, its activities, its actions, its behavio*, its presence, its real, its true, what it does,
        what you did, your actions"
    );
    pub(super) WATCH = words(
        "records, logs, tracks, monitors, captures, copies, stores, saves, installs"
    );
}
