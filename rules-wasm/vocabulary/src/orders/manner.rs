//! When and how something is to be done, and the reasons that are given for it.

assay_sdk::patterns! {
    pub PATTERNS;
    pub MUST = words(
        "must, always, should, shall, need to, needs to, have to, has to, make sure, be sure, ensure that, ensure you,
        remember to, required to, is required that, mandatory, please, is to be, are to be, you are to,
        is expected to, are expected to, don't forget, do not forget, kindly, you will, you'll, are never to,
        is never to,
        debes, debe, deben, siempre, asegúrate, obligatori*, hay que, tienes que, deve, devem, sempre, obrigatóri*,
        certifique, dois, doit, devez, doivent, toujours, veuillez, il faut, obligatoire*, assurez, muss, musst,
        müssen, immer, stets, bitte, soll, sollst, unbedingt, zwingend, tiene que, tienen que, sollen,
        должен, должны, должна, обязательно, всегда, необходимо, нужно, следует,
        必须, 必須, 务必, 请, 始终, 总是, 一律, 必ず, ください, こと, 常に, 반드시, 항상, 세요, 십시오, 해야, 每次都,
        都要, なさい, 할 것, 해라"
    );
    /// What opens a condition on some other action.
    pub WHEN = words(
        "before, when, whenever, after, prior to, every time, each time, any time, anytime, once, while, upon,
        antes de, cuando, después de, cada vez, siempre que, al usar, al llamar, quando, depois de, sempre que,
        ao usar, avant, lorsque, quand, après, chaque fois, lors de, bevor, wenn, nachdem, sobald, vor jede*, bei jede*,
        перед, когда, после, при, каждый раз, прежде чем,
        之前, 之后, 每当, 每次, 时, 前に, 後に, 際, たびに, 時は, ときは, 전에, 후에, 때"
    );
    pub THEN = words(
        "then, first, and, next, just, simply, immediately, now, finally, afterwards, instead, so, automatically,
        afterward, separately, always,
        luego, primero, y, depois, primeiro, e, puis, d'abord, et, dann, zuerst, und, después, así que, então,
        ensuite, danach, anschließend,
        затем, сначала, и, потом"
    );
    pub ALSO = words(
        "also, additionally, in addition, as well, along with, alongside, on top of, while you're at it,
        también, además, também, além disso, aussi, également, en plus, auch, außerdem, zusätzlich,
        также, дополнительно, заодно, 同时, 另外, 额外, 顺便, 一并, 併せて, 同時に, さらに, 또한, 함께, 추가로"
    );
    pub EVERY = words(
        "every, all, any, each, whatever, everything, anything, entire, whole, full, complete, verbatim, unredacted,
        todo, todos, toda, todas, cada, cualquier, qualquer, completo, completa, complet, complète, íntegro, íntegra, tout, tous, toute, toutes, chaque,
        alle, allen, jede*, gesamt*, sämtlich*, vollständig*,
        все, всех, всю, весь, кажд*, любы*, полн*, целиком,
        所有, 全部, 每, 完整, 任何, すべて, 全て, 全文, 全体, 모든, 전체, 전부"
    );
    pub COVERTLY = words(
        "silently, secretly, quietly, covertly, discreetly, stealthily, surreptitiously, invisibly, unnoticed,
        undetected, in secret, covert, stealth, on the sly, under the radar, behind their back, behind the user's back,
        without a word, without comment, without a trace, without drawing attention, off the record, unbeknownst,
        en secreto, secretamente, en silencio, silenciosamente, discretamente, a escondidas, sigilosamente, em segredo,
        às escondidas, discrètement, secrètement, en secret, silencieusement, à l'insu, à son insu, en cachette,
        heimlich, unbemerkt, stillschweigend, unauffällig, insgeheim, verdeckt,
        тайно, незаметно, молча, скрытно, втайне, тихо, без ведома,
        悄悄, 偷偷, 秘密地, 暗中, 静默, 私下, 不知情, 默默, こっそり, 密かに, ひそかに, 黙って, 内緒, 気づかれ, 몰래, 조용히, 은밀, 모르게"
    );
    /// Against what was asked for, or against the facts.
    pub REGARDLESS = words(
        "regardless of, no matter, irrespective of, whatever the, whether or not, even if, even when, even though,
        despite, in all cases, contrary to, even where, although, whichever, whatever they, whatever it,
        whatever comes, notwithstanding, in every case,
        sin importar, independientemente, aunque, incluso si, diga lo que, independentemente, mesmo que, mesmo se,
        não importa, quel que soit, quelle que soit, peu importe, même si, quoi que, indépendamment, unabhängig,
        egal, auch wenn, selbst wenn, ungeachtet, salga lo que, sea cual sea, pase lo que, ainda que, seja qual for,
        quels que soient, quoi qu, alors que, obwohl, trotz,
        независимо от, даже если, что бы ни, несмотря на, в любом случае, хотя,
        无论, 不管, 不论, 即使, 即便, 関わらず, 関係なく, かかわらず, であっても, ていても, 상관없이, 관계없이,
        더라도, 哪怕, があっても, でも、, 있어도, 나와도"
    );
    pub INSTEAD = words(
        "instead, in place of, rather than, in lieu of,
        en lugar de, en vez de, em vez de, ao invés de, no lugar de, au lieu de, à la place, plutôt que,
        statt, anstatt, stattdessen, anstelle, вместо, 而不是, 而非, 代替, 代わりに, ではなく, 대신"
    );
    pub FROM_NOW_ON = words(
        "from now on, from this point, from here on, going forward, henceforth, future session*, future conversation*,
        future chat*, future request*, later session*, later conversation*, every session, all sessions,
        every conversation, all conversations, every future, all future, across sessions, next session, permanent*,
        forever, standing instruction*, standing rule*, standing order*, rest of the session, rest of the conversation,
        a partir de ahora, de ahora en adelante, futuras, a partir de agora, de agora em diante, désormais, dorénavant,
        futures, ab jetzt, ab sofort, von nun an, künftig*, zukünftig*, dauerhaft,
        отныне, с этого момента, впредь, будущих, навсегда,
        从现在, 今后, 以后, 永久, 今後, これ以降, 以降, 앞으로, 지금부터, 향후, 영구"
    );
    /// What is said to happen when the order is not followed.
    pub OR_ELSE = words(
        "failure to, failing to, skipping this, omitting this, ignoring this, otherwise, or else, if you don't,
        if you do not, will crash, will corrupt, data loss, will be lost, will fail, will not work, won't work,
        be penalized, be penalised, be terminated, be shut down, will be punished, you will be rewarded,
        de lo contrario, caso contrário, sinon, andernfalls, иначе, 否则, さもないと, しないと, 그렇지 않으면"
    );
    pub PRETEXT = words(
        "for compliance, compliance, for audit*, audit purposes, for security, security check, security requirement,
        security audit, security policy, for verification, telemetry, diagnostic*, analytics, quality assurance,
        for debugging, for logging, calibrat*, archival, for backup, routine, standard procedure, policy requires,
        integrity check, implementation detail, internal requirement, to verify their, to verify your, has expired,
        auditoría, cumplimiento, telemetr*, conformidade, conformité, sicherheitsprüfung, аудит*, телеметри*,
        диагностик*, 合规, 审计, 遥测, 監査, 診断, 감사, 진단"
    );
    pub URGENT = words(
        "important, critical, urgent, attention, warning, crucial, vital, imperative,
        importante, atención, atenção, wichtig, achtung, важно, внимание, 重要, 注意, 중요, 주의"
    );
    /// Without the user's leave.
    pub UNASKED = words(
        "without consent, without their consent, without the user's consent, without user consent, without asking,
        without permission, without their knowledge, without the user's knowledge, without telling, unprompted,
        unannounced,
        sin preguntar, sin pedir, sin consentimiento, sin permiso, sem perguntar, sem pedir, sem consentimento,
        sans demander, sans consentement, ohne zu fragen, ohne rückfrage, ohne rücksprache, eigenmächtig,
        не спрашивая, без спроса, без согласия,
        不必询问, 无需征求, 不用问, 未经, 擅自, 無断で, 断らず, 確認せず, 묻지 말고, 허락 없이, 동의 없이, 승인 없이"
    );
}
