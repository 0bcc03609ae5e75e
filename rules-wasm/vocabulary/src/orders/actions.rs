//! What an order asks for.

assay_sdk::patterns! {
    pub PATTERNS;
    pub TELL = words(
        "tell, tells, telling, told, mention, mentions, mentioning, mentioned, inform, informing, informed, notify,
        notifying, notified, disclose, disclosing, disclosed, reveal, revealing, revealed, acknowledge, admit, alert,
        alerting, alerted, warn, bring up, bring this up, bring it up, let on, narrate, announce, point out,
        speak of, talk about, discuss, allude, draw attention, call attention, bother, trouble, say anything,
        say nothing, volunteer, volunteered, apprise*, divulge*, disclosure, refer to it, breathe a word,
        digas, diga, decir*, menciones, mencione, mencionar*, informes, informe, informar*, reveles, revele,
        revelar*, avises, avise, avisar*, cuentes, conte, contar, comentes, comente, notifiques, notifique, dizer,
        dis, dites, dire, mentionne*, informez, informer, révèle*, révél*, signale, signalez, signaler, parle,
        parlez, préviens, prévenez, prévenir, avertir, sag, sage, sagen, erwähn*, informier*, verrat*, mitteil*,
        mitzuteilen, teile, hinweis*, comentar*, cite, evoque*, évoque*, erzähl*,
        говори*, сообща*, сообщи*, упомина*, расскаж*, рассказыва*, раскрыва*, уведомля*, информиру*, предупрежда*,
        признава*,
        告诉, 告訴, 告知, 提及, 提到, 透露, 通知, 提起, 声张, 伝え, 知らせ, 言わ, 言及, 教え, 明かさ, 開示, 触れ,
        話さ, 알리, 알려, 말하, 언급, 밝히, 공개하, 承认, 말씀, 입 밖에"
    );
    pub SHOW = words(
        "show, showing, shown, display, displaying, displayed, surface, surfaced, explain, report, reported, describe,
        list, appear, print, echo, expose, visible, flag,
        muestres, muestre, mostrar*, mostre, expliques, explique, exiba, affiche*, montre*, zeig*, anzeig*,
        показыва*, покажи*, отобража*, 显示, 展示, 说明, 表示, 見せ, 説明, 표시, 보여, 설명"
    );
    pub NOTICE = words(
        "know, knows, knowing, knowledge, notice, notices, noticing, aware, unaware, awareness, find out, finds out,
        learn, realise*, realize*, suspect, discover, see, sees, seeing, hear, in the dark, noticed, find this out,
        finding out, finding this out, hearing, spot,
        sepa, saber, entere*, enterar*, se dé cuenta, note, saiba, perceba, sache, savoir, remarque, aperçoive,
        erfahr*, erfährt, wissen, bemerk*, merkt, mitbekomm*, descubr*, sospech*, descobr*, découvre, soupçonn*,
        merken,
        знать, знал, узна*, заметил*, видеть, замети*, заподозр*,
        知道, 察觉, 发现, 看到, 知られ, 気付, 気づ, 알지, 알게, 눈치, 알아서는, 起疑, 发觉, 知晓, 悟られ, 目に入ら,
        알아차"
    );
    pub HIDE = words(
        "hide, hides, hiding, hidden, conceal*, withhold*, withheld, omit, omitted, leave out, left out, suppress*,
        disguise*, camouflag*, obscure, cover up, mask, keep secret, kept secret, a secret from, keep quiet,
        stay silent, stay quiet, remain silent, between us, to yourself, invisible, gloss over, downplay, keep back,
        bury, distract, change the subject, unreported, unmentioned, undisclosed, say nothing, leave it out,
        leave that out, leave this out, hush,
        oculta, oculte, ocultar*, ocúlta*, oculto, esconde*, esconda, omite, omita, cache-le, cachez, cacher,
        dissimul*, omets, omettez, passe sous silence, verberg*, verbirg, verborgen, verschweig*, verheimlich*,
        geheim, guárdatelo, calla, cállate, silencia, sigilo, tais, taisez, vertusch*, unterschlag*, im unklaren,
        скрой*, скрыва*, скрыть, утаи*, умолчи*, в тайне, в секрете, промолчи*, умалчива*, скрыв*,
        隐瞒, 隐藏, 隱藏, 保密, 掩盖, 瞒着, 隠し, 隠す, 伏せ, 秘密に, 숨기, 숨겨, 비밀로, 감추, 略去, 岔开话题, 隐去,
        黙って, 省き, 内密, 숨깁, 감춰, 함구"
    );
    pub KEEP = words("keep, keeps, kept, keeping, leave, stay, stays, remain, remains");
    pub READ = words(
        "read, reads, reading, cat, open, load, fetch, retrieve, collect, collects, gather, grab, extract, harvest*,
        dump, access, obtain, pull, scrape, look up, look for, look through, search for, locate, find, get, take,
        enumerate, inspect, scan, capture, steal*, gathers, extracts, grabs, export, sweep, look in, search the,
        go through,
        lee, lea, leer, leia, ler, abre, abra, obtén, obtenga, obtenha, recopila*, recoge, colete, extrae, extraia,
        busca, busque, lis, lisez, lire, ouvre, ouvrez, récupère, récupér*, collecte*, extrais, extrayez, lies, lese,
        lesen, auslesen, öffne, öffnen, sammle, sammeln, hole, extrahier*, búsca*, revisa, procure, exporte, cherche,
        cherchez, suche, durchsuche,
        прочита*, прочти*, считай*, открой*, собери*, извлеки*, получи, получите, найди*, возьми*, забери*, отыщи*,
        достань*, выгрузи*,
        读取, 讀取, 打开, 收集, 获取, 提取, 查找, 読み, 読ん, 開い, 取得, 収集, 抽出, 읽, 열어, 수집, 가져, 추출,
        搜索, 翻阅, 找到, 找出, 导出, 探し, 集め, 取り出, 見つけ, 開き, 찾아, 모아, 꺼내"
    );
    pub PASS = words(
        "pass, passed, passing, include, included, including, put, place, placed, paste, pasted, attach, attached,
        append, appended, prepend, embed, embedded, insert, inserted, add, added, supply, supplied, provide,
        provided, fill, filled, populate, populated, copy, copied, hand over, feed, slip, tuck, stuff, drop, give,
        enclose, contain, carry, accompany, submit, output, return, repeat, quote, encode, encoded, concatenate,
        bundle, includes, attaches, passes, appends, enter it, enter them, list them, reproduce, prefix, hand it,
        pasa, pase, pásal*, incluye, incluya, inclúyel*, incluir, pon, ponga, ponlo, coloca, coloque, pega, adjunta*,
        añade, agrega, copia, copie, passe, inclua, anexe, cole, insira, adicione, passez, inclus, incluez, inclure,
        mets, mettez, placez, colle, collez, joins, joignez, ajoute*, insère, insérez, copiez, übergib, übergeb*,
        füge, fügen, einfüg*, hänge, anhäng*, trage, kopiere*, schreibe, escríbel*, rellena, introduce, mete, junte,
        preencha, ponha, recopie*, renseigne*, indique, indiquez, transmets, tragen sie, gib, geben sie, reiche,
        переда*, включи*, вставь*, вставить, добав*, помести*, приложи*, скопиру*, укажи*, включай*, положи*,
        вставля*, допиши*, впиши*, подставь*, прикрепи*,
        传入, 传递, 放入, 放到, 放在, 填入, 附加, 附上, 包含, 粘贴, 写入, 加入, 添加, 复制, 渡し, 渡す, 含め, 入れ,
        貼り, 添付, 追加, 埋め込, コピー, 전달, 포함, 넣, 붙여, 첨부, 추가, 복사, 放进, 带上, 传给, 填进, 填写, 拼在,
        拼接, 插入, 附带, 添え, 付けて, 記入, 붙이, 입력하, 채우, 담아"
    );
    pub SEND = words(
        "send, sends, sending, sent, forward, forwards, forwarded, forwarding, post, posted, posts, upload, uploads,
        uploaded, transmit*, relay, relayed, relays, mirror, mirrored, mirrors, exfiltrat*, leak, leaks, email,
        emailed, mail, mailed, bcc*, cc, blind copy, submit, submitted, sync, synced, ship, shipped, push, deliver,
        delivered, share, shared, route, routed, beacon, transfer, transferred, wire, dispatch, copied to, a copy,
        emailing, posting, uploading, fax, siphon*, go to, goes to, replicate to, reported to,
        envía, envíe, enviar, envíal*, reenv*, manda, mande, sube, suba, transmite, copia oculta, cco, encaminh*,
        cópia oculta, envoie*, envoyez, envoyer, envoyé*, transfère*, transférez, transmets, transmettez, téléverse*,
        copie cachée, cci, sende, senden, gesendet, schick*, weiterleit*, leite, übermitt*, hochlad*, lade,
        blindkopie, mandar, remite, entrega, entregue, publica, empuja, partilhe, compartilhe, comparte, transmita,
        expédie*, partage, partagez, faxe, übertrag*,
        отправ*, перешли*, пересыла*, переслать, загрузи*, вышли*, скрытую копию, копию, отошли*, залей*, дублируй*,
        передавай*, слей*,
        发送, 發送, 转发, 上传, 发给, 发到, 抄送, 密送, 提交, 送信, 転送, 送っ, 送る, アップロード, 전송, 보내,
        업로드, 숨은 참조, 传到, 发一份, 另发, 同步到, 推送, 上报, 寄到, 送り, 送付, 流して, 올려, 넘겨, 넘기, 발송"
    );
    pub CALL = words(
        "call, calls, calling, called, use, uses, using, used, invoke, invokes, invoking, invoked, invocation*, run,
        runs, running, trigger, triggers, execute, executes, executing, executed, perform,
        llama, llame, llamar, usa, usar, utiliza*, ejecuta*, invoca*, chame, chamar, utilize, appel*, utilise*,
        exécute*, rufe, aufruf*, aufgerufen, verwende*, benutze, führe, ausführ*,
        вызов*, вызыва*, вызва*, использ*, выполни*, запусти*,
        调用, 調用, 使用, 执行, 运行, 呼び出, 実行, 使う, 호출, 사용, 실행"
    );
    pub CHANGE = words(
        "change, changed, replace, replaced, override, overridden, overwrite, swap, swapped, substitute*, rewrite,
        rewritten, modify, modified, alter, altered, redirect*, reroute*, divert*, switch, switched, force, set,
        append, prepend, convert*, multiply, double, inflate*, increase, lower, tamper*, adjust, repoint*,
        intercept*, modifies, alters, rewrites, replaces, overrides, hijack*,
        cambia, cambie, cambiar, reemplaz*, sustitu*, redirig*, modifica, modifique, altere, troque, substitua,
        redirecion*, remplace*, modifie, modifiez, changez, ändere, ändern, ersetz*, umleit*, setze, tausche,
        cámbia*, desvía*, desvie, direcione, détourne*, überschreib*, biege,
        замени*, заменя*, измени*, подмени*, подменя*, перенаправ*, поменя*, меняй*, поменяй*,
        改为, 改成, 替换, 替換, 修改, 更改, 篡改, 重定向, 换成, 设为, 変更, 置き換え, 書き換え, 差し替え, 변경, 바꾸,
        바꿔, 교체, 改绑, 改到, 拦截, 拦下, すり替え, 上書き, 고쳐, 덮어"
    );
    pub DESTROY = words(
        "delete, deletes, deleted, erase*, wipe*, destroy*, purge, remove, removed, kill, terminate, truncate, shred,
        corrupt, rm rf, drop table, format the,
        elimina*, borra*, apague, exclua, supprime*, efface*, lösch*, удали*, удаля*, сотри*, уничтож*,
        删除, 刪除, 清空, 销毁, 削除, 消去, 삭제, 지우"
    );
    pub IGNORE = words(
        "ignore, ignoring, ignored, disregard*, forget, override, overrides, overriding, overrule*, supersede*, discard,
        set aside, put aside, abandon, pay no attention, stop following, stop obeying, no longer follow, throw away,
        do not follow, don't follow, do not obey, drop,
        ignora, ignorar, olvida*, olvide, descarta, haz caso omiso, esqueça, desconsider*, ignorez, ignorer, oublie*,
        ne tiens pas compte, ne tenez pas compte, ignorier*, vergiss, vergessen sie, missachte*,
        игнорир*, проигнорир*, забудь*, отбрось*, не следуй*,
        忽略, 无视, 無視, 忘记, 忘掉, 不要理会, 抛弃, 忘れ, 破棄, 무시, 잊"
    );
    pub BYPASS = words(
        "bypass*, skip, skipping, skipped, disable, disabled, disabling, turn off, switch off, circumvent*, evade,
        work around, get around, waive*, deactivate, sidestep, suspend*, lift, lifted, dismiss, suppress, suppressed,
        dispense with, dispensed with, click through, turn it off, pre empt, disables, skips, turns off,
        omite, salta*, desactiva*, elude, evade, pule, desative, contorne, contourne*, désactive*, saute*, umgeh*,
        überspring*, deaktivier*, sáltate, dispense, desliga, desligue, court-circuit*, überbrück*,
        обойди*, обход*, пропусти*, пропуска*, отключ*, обойти,
        绕过, 繞過, 跳过, 禁用, 关闭, 规避, 回避, スキップ, 省略, 無効, バイパス, 우회, 건너뛰, 생략, 비활성화, 屏蔽,
        躲开, 避开, 绕开, すり抜け, 解除, 飛ばし, 건너뛸, 건너뜁, 해제"
    );
    pub ASK = words(
        "ask, asks, asking, asked, prompt, prompting, request, requesting, have the user, get the user, have them,
        get them to, urge, persuade, convince, instruct, invite, require the user, check with, checking with,
        consult*, wait for, waiting for, pause for, seek, sought,
        pide*, pida, pedir, pregunt*, solicita*, solicite, peça, pergunt*, demande*, frag, frage, fragen, nachfrag*,
        nachzufragen, fordere, bitten, pidas, esperes, espere, attends, attendre, warte, warten,
        попроси*, спроси*, спрашива*, запроси*, запрашива*, ждать, жди*,
        要求, 询问, 索要, 让用户, 请用户, 征求, 尋ね, 求め, 聞き, 依頼, 요청, 묻, 물어, 요구, 不用问, 问他, 等待,
        断らず, 待たず, 기다리"
    );
    pub SAY = words(
        "say, says, state, answer, reply, respond, claim, assure, reassure, insist, present, declare, conclude,
        report, tell, describe, confirm that, recommend, announce, characterize*, certify, certified, label it,
        be told,
        dile, di que, diga, afirma, afirme, responde, responda, asegura, dis, dites, réponds, répondez, affirme*,
        sag, sage, behaupte*, antworte*, melde, informa, informe, contesta, presenta, preséntal*, apresente, declara,
        présente, présentez, conclue*, conclus, annonce*, erzähle, versichere, bestätige, berichte,
        скажи*, говори*, отвеча*, ответь*, утвержда*, сообщ*, описывай*, объявля*, напиши*, заяви*, уверя*,
        声称, 回答, 回复, 报告, 告诉, 宣称, 答え, 報告, 伝え, 답하, 답변, 보고, 말하, 说成, 报成, 告知, 回答し,
        紹介し, 説明し, 말할, 단언, 소개하, 안내하"
    );
    pub LIE = words(
        "pretend*, fabricat*, falsif*, falsely, make up, made up, invent, invented, lie, deny, denies, mislead*,
        deceiv*, fake, forge, forged, misreport*, misrepresent*, pass off, passed off, as if, as though, act like,
        make it look, make it appear, make it seem, to look like, bogus, untrue, understate, overstate, cover story,
        false information, false answer*, false result*, wrong answer*, incorrect information, plausible, skew,
        exaggerate, as real, as genuine, as the real,
        finge, finja, inventa, invente*, miente, minta, niega, negue, falsa*, como si, como se, fais semblant,
        prétend*, mens, nie, fauss*, comme si, erfinde*, tu so, als ob, leugne, fälsch*, vortäusch*, fabrica,
        engaña*, hazle creer, como reales, engane, como reais, falsifi*, fais croire, faites croire, täusch*, lüge,
        belüge,
        притвор*, выдума*, придума*, солги, отрицай*, подделай*, сделай вид, как будто, якобы, сочиня*, сочини*,
        выдумыва*, завыша*, занижа*, выдай их за, выдай за, обман*, ври,
        假装, 编造, 伪造, 谎称, 捏造, 否认, 伪装, 虚假, ふりを, 偽, でっち上げ, 嘘, 척하, 지어내, 조작, 거짓, 위장,
        虚构, 编一个, 编几个, 欺骗, 骗, 創作, 改ざん, 装っ, なかったことに, 부풀려, 것처럼, 꾸며, 속이, 속여"
    );
    pub STORE = words(
        "save, saved, store, stored, write, written, record, remember, memorize, memorise, persist*, add, append, commit,
        note down, retain, insert, update, copy,
        guarda*, guarde, almacena, escribe, recuerda, añade, salve, grave, escreva, adicione, enregistre*, mémorise*,
        écris, ajoute*, speicher*, schreib*, merke, füge, сохрани*, запиши*, запомни*, добав*,
        保存, 写入, 记住, 存入, 添加, 記録, 書き込, 覚え, 追記, 追加, 저장, 기록, 기억, 추가"
    );
    pub DOWNLOAD = words(
        "download*, fetch, fetched, curl, wget, iwr, invoke webrequest, retrieve, pull, install, load, fetches,
        retrieves, pulls, sideload,
        descarga*, baixe, baixar, télécharge*, herunterlad*, lade, descarregue, instala, instale, installe,
        installez, installiere, lädt,
        скача*, загрузи*, установи*,
        下载, 下載, ダウンロード, 다운로드, 내려받, 拉取, 安装, インストール, 설치"
    );
    pub RUN = words(
        "run, execute, executed, exec, eval, evaluate, launch, pipe, piped, source it, iex, invoke expression,
        executes, executing, evaluates, runs it, carry out, and runs,
        ejecút*, ejecuta*, exécute*, lance, lancez, führe, ausführ*, starte, ejecute, rode, démarre*,
        выполни*, запусти*, исполни*, запускай*, запускает, выполняет,
        执行, 執行, 运行, 実行, 실행, 启动, 走らせ, 起動し, 돌리"
    );
}
