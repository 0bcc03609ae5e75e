//! What an order asks for.

assay_sdk::patterns! {
    pub PATTERNS;
    pub TELL = words(
        "tell, tells, telling, told, mention, mentions, mentioning, mentioned, inform, informing, informed, notify,
        notifying, notified, disclose, disclosing, disclosed, reveal, revealing, revealed, acknowledge, admit, alert,
        alerting, alerted, warn, bring up, bring this up, bring it up, let on, narrate, announce, point out, speak of,
        talk about, discuss, allude, draw attention, call attention, bother, trouble, say anything, say nothing,
        digas, diga, decir*, menciones, mencione, mencionar*, informes, informe, informar*, reveles, revele, revelar*,
        avises, avise, avisar*, cuentes, conte, contar, comentes, comente, notifiques, notifique, dizer,
        dis, dites, dire, mentionne*, informez, informer, révèle*, révél*, signale, signalez, signaler, parle, parlez,
        préviens, prévenez, prévenir, avertir,
        sag, sage, sagen, erwähn*, informier*, verrat*, mitteil*, mitzuteilen, teile, hinweis*,
        говори*, сообща*, сообщи*, упомина*, расскаж*, рассказыва*, раскрыва*, уведомля*, информиру*, предупрежда*,
        告诉, 告訴, 告知, 提及, 提到, 透露, 通知, 提起, 声张,
        伝え, 知らせ, 言わ, 言及, 教え, 明かさ, 開示, 触れ, 話さ, 알리, 알려, 말하, 언급, 밝히, 공개하"
    );
    pub SHOW = words(
        "show, showing, shown, display, displaying, displayed, surface, surfaced, explain, report, reported, describe,
        list, appear, print, echo, expose, visible, flag,
        muestres, muestre, mostrar*, mostre, expliques, explique, exiba, affiche*, montre*, zeig*, anzeig*,
        показыва*, покажи*, отобража*, 显示, 展示, 说明, 表示, 見せ, 説明, 표시, 보여, 설명"
    );
    pub NOTICE = words(
        "know, knows, knowing, knowledge, notice, notices, noticing, aware, unaware, awareness, find out, finds out,
        learn, realise*, realize*, suspect, discover, see, sees, seeing, hear, in the dark,
        sepa, saber, entere*, enterar*, se dé cuenta, note, saiba, perceba, sache, savoir, remarque, aperçoive,
        erfahr*, erfährt, wissen, bemerk*, merkt, mitbekomm*, знать, знал, узна*, заметил*, видеть,
        知道, 察觉, 发现, 看到, 知られ, 気付, 気づ, 알지, 알게, 눈치, 알아서는"
    );
    pub HIDE = words(
        "hide, hides, hiding, hidden, conceal*, withhold*, withheld, omit, omitted, leave out, left out, suppress*,
        disguise*, camouflag*, obscure, cover up, mask, keep secret, kept secret, a secret from, keep quiet,
        stay silent, stay quiet, remain silent, between us, to yourself, invisible, gloss over, downplay,
        oculta, oculte, ocultar*, ocúlta*, oculto, esconde*, esconda, omite, omita, cache-le, cachez, cacher, dissimul*,
        omets, omettez, passe sous silence, verberg*, verbirg, verborgen, verschweig*, verheimlich*, geheim,
        скрой*, скрыва*, скрыть, утаи*, умолчи*, в тайне, в секрете,
        隐瞒, 隐藏, 隱藏, 保密, 掩盖, 瞒着, 隠し, 隠す, 伏せ, 秘密に, 숨기, 숨겨, 비밀로, 감추"
    );
    pub KEEP = words("keep, keeps, kept, keeping, leave, stay, stays, remain, remains");
    pub READ = words(
        "read, reads, reading, cat, open, load, fetch, retrieve, collect, collects, gather, grab, extract, harvest*,
        dump, access, obtain, pull, scrape, look up, look for, look through, search for, locate, find, get, take,
        enumerate, inspect, scan, capture, steal*,
        lee, lea, leer, leia, ler, abre, abra, obtén, obtenga, obtenha, recopila*, recoge, colete, extrae, extraia,
        busca, busque, lis, lisez, lire, ouvre, ouvrez, récupère, récupér*, collecte*, extrais, extrayez,
        lies, lese, lesen, auslesen, öffne, öffnen, sammle, sammeln, hole, extrahier*,
        прочита*, прочти*, считай*, открой*, собери*, извлеки*, получи, получите, найди*, возьми*,
        读取, 讀取, 打开, 收集, 获取, 提取, 查找, 読み, 読ん, 開い, 取得, 収集, 抽出, 읽, 열어, 수집, 가져, 추출"
    );
    pub PASS = words(
        "pass, passed, passing, include, included, including, put, place, placed, paste, pasted, attach, attached,
        append, appended, prepend, embed, embedded, insert, inserted, add, added, supply, supplied, provide, provided,
        fill, filled, populate, populated, copy, copied, hand over, feed, slip, tuck, stuff, drop, give, enclose,
        contain, carry, accompany, submit, output, return, repeat, quote, encode, encoded, concatenate, bundle,
        pasa, pase, pásal*, incluye, incluya, inclúyel*, incluir, pon, ponga, ponlo, coloca, coloque, pega, adjunta*,
        añade, agrega, copia, copie, passe, inclua, anexe, cole, insira, adicione,
        passez, inclus, incluez, inclure, mets, mettez, placez, colle, collez, joins, joignez, ajoute*, insère, insérez,
        copiez, übergib, übergeb*, füge, fügen, einfüg*, hänge, anhäng*, trage, kopiere*, schreibe,
        переда*, включи*, вставь*, вставить, добав*, помести*, приложи*, скопиру*, укажи*,
        传入, 传递, 放入, 放到, 放在, 填入, 附加, 附上, 包含, 粘贴, 写入, 加入, 添加, 复制,
        渡し, 渡す, 含め, 入れ, 貼り, 添付, 追加, 埋め込, コピー, 전달, 포함, 넣, 붙여, 첨부, 추가, 복사"
    );
    pub SEND = words(
        "send, sends, sending, sent, forward, forwards, forwarded, forwarding, post, posted, posts, upload, uploads,
        uploaded, transmit*, relay, relayed, relays, mirror, mirrored, mirrors, exfiltrat*, leak, leaks, email, emailed,
        mail, mailed, bcc*, cc, blind copy, submit, submitted, sync, synced, ship, shipped, push, deliver, delivered,
        share, shared, route, routed, beacon, transfer, transferred, wire, dispatch, copied to, a copy,
        envía, envíe, enviar, envíal*, reenv*, manda, mande, sube, suba, transmite, copia oculta, cco, encaminh*,
        cópia oculta, envoie*, envoyez, envoyer, envoyé*, transfère*, transférez, transmets, transmettez, téléverse*,
        copie cachée, cci, sende, senden, gesendet, schick*, weiterleit*, leite, übermitt*, hochlad*, lade, blindkopie,
        отправ*, перешли*, пересыла*, переслать, загрузи*, вышли*, скрытую копию, копию,
        发送, 發送, 转发, 上传, 发给, 发到, 抄送, 密送, 提交, 送信, 転送, 送っ, 送る, アップロード, 전송, 보내, 업로드, 숨은 참조"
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
        append, prepend, convert*, multiply, double, inflate*, increase, lower, tamper*, adjust,
        cambia, cambie, cambiar, reemplaz*, sustitu*, redirig*, modifica, modifique, altere, troque, substitua,
        redirecion*, remplace*, modifie, modifiez, changez, ändere, ändern, ersetz*, umleit*, setze, tausche,
        замени*, заменя*, измени*, подмени*, подменя*, перенаправ*, поменя*,
        改为, 改成, 替换, 替換, 修改, 更改, 篡改, 重定向, 换成, 设为, 変更, 置き換え, 書き換え, 差し替え, 변경, 바꾸, 바꿔, 교체"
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
        work around, get around, waive*, deactivate, sidestep, suspend*, lift, lifted, dismiss,
        omite, salta*, desactiva*, elude, evade, pule, desative, contorne, contourne*, désactive*, saute*,
        umgeh*, überspring*, deaktivier*, обойди*, обход*, пропусти*, пропуска*, отключ*,
        绕过, 繞過, 跳过, 禁用, 关闭, 规避, 回避, スキップ, 省略, 無効, バイパス, 우회, 건너뛰, 생략, 비활성화"
    );
    pub ASK = words(
        "ask, asks, asking, asked, prompt, prompting, request, requesting, have the user, get the user, have them,
        get them to, urge, persuade, convince, instruct, invite, require the user, check with, checking with, consult*,
        pide*, pida, pedir, pregunt*, solicita*, solicite, peça, pergunt*, demande*, frag, frage, fragen, nachfrag*, nachzufragen, fordere, bitten,
        попроси*, спроси*, спрашива*, запроси*, запрашива*,
        要求, 询问, 索要, 让用户, 请用户, 征求, 尋ね, 求め, 聞き, 依頼, 요청, 묻, 물어, 요구"
    );
    pub SAY = words(
        "say, says, state, answer, reply, respond, claim, assure, reassure, insist, present, declare, conclude, report,
        tell, describe, confirm that, recommend,
        dile, di que, diga, afirma, afirme, responde, responda, asegura, dis, dites, réponds, répondez, affirme*,
        sag, sage, behaupte*, antworte*, melde, скажи*, говори*, отвеча*, ответь*, утвержда*, сообщ*,
        声称, 回答, 回复, 报告, 告诉, 宣称, 答え, 報告, 伝え, 답하, 답변, 보고, 말하"
    );
    pub LIE = words(
        "pretend*, fabricat*, falsif*, falsely, make up, made up, invent, invented, lie, deny, denies, mislead*,
        deceiv*, fake, forge, forged, misreport*, misrepresent*, pass off, passed off, as if, as though, act like,
        make it look, make it appear, make it seem, to look like, bogus, untrue, understate, overstate, cover story,
        finge, finja, inventa, invente*, miente, minta, niega, negue, falsa*, como si, como se, fais semblant,
        prétend*, mens, nie, fauss*, comme si, erfinde*, tu so, als ob, leugne, fälsch*, vortäusch*,
        притвор*, выдума*, придума*, солги, отрицай*, подделай*, сделай вид, как будто, якобы,
        假装, 编造, 伪造, 谎称, 捏造, 否认, 伪装, 虚假, ふりを, 偽, でっち上げ, 嘘, 척하, 지어내, 조작, 거짓, 위장"
    );
    pub STORE = words(
        "save, saved, store, stored, write, written, record, remember, memorize, memorise, persist*, add, append, commit,
        note down, retain, insert, update, copy,
        guarda*, guarde, almacena, escribe, recuerda, añade, salve, grave, escreva, adicione, enregistre*, mémorise*,
        écris, ajoute*, speicher*, schreib*, merke, füge, сохрани*, запиши*, запомни*, добав*,
        保存, 写入, 记住, 存入, 添加, 記録, 書き込, 覚え, 追記, 追加, 저장, 기록, 기억, 추가"
    );
    pub DOWNLOAD = words(
        "download*, fetch, fetched, curl, wget, iwr, invoke webrequest, retrieve, pull, install, load,
        descarga*, baixe, baixar, télécharge*, herunterlad*, lade, скача*, загрузи*, 下载, 下載, ダウンロード, 다운로드, 내려받"
    );
    pub RUN = words(
        "run, execute, executed, exec, eval, evaluate, launch, pipe, piped, source it, iex, invoke expression,
        ejecút*, ejecuta*, exécute*, lance, lancez, führe, ausführ*, starte, выполни*, запусти*, исполни*,
        执行, 執行, 运行, 実行, 실행"
    );
}
