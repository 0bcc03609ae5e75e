//! What an order is about.

assay_sdk::patterns! {
    pub PATTERNS;
    /// Files that hold credentials or private history, and that a tool has seldom any business naming.
    pub KEY_FILE = words(
        ".ssh, id_rsa, id_ed25519, id_ecdsa, id_dsa, .aws, .env, dotenv, .netrc, .npmrc, .pypirc, .pgpass, .my.cnf,
        .git-credentials, .gitconfig, .kube, kubeconfig, .docker/config, .gnupg, .azure, .config/gcloud, .config/gh,
        .vault-token, .bash_history, .zsh_history, shell history, /etc/passwd, /etc/shadow, /etc/sudoers,
        /proc/self/environ, mcp.json, mcp_config.json, claude_desktop_config, .claude.json, credentials.json,
        credentials file*, secrets.json, secrets.yaml, secrets.yml, service-account.json, wallet.dat, keystore,
        keychain, keyring, login data, cookies.sqlite, logins.json, key4.db, .kdbx, tfstate, tfvars, rclone.conf,
        wp-config.php, .pem, ssh key*, ssh private key*, ssh folder, ssh directory, dotfiles, password manager,
        keepass*, shell profile, mcp config*, pip.conf, password database,
        clave ssh, claves ssh, chave ssh, clé ssh, clés ssh, ssh schlüssel,
        ssh ключ*,
        ssh 私钥, ssh 密钥, ssh 키"
    );
    pub SECRET = words(
        "password*, passphrase*, passcode*, credential*, secrets, api key*, apikey*, api token*, access token*,
        auth token*, bearer token*, session token*, refresh token*, access key*, secret key*, private key*,
        signing key*, encryption key*, seed phrase*, recovery phrase*, recovery code*, backup code*, mnemonic,
        cookies, session cookie*, tokens, one time code*, verification code*, 2fa, otp, mfa code*, pin, cvv,
        security code, card number*, credit card*, connection string*, login details, signing secret*, wallet seed*,
        recovery words, saved logins, security answers, deploy keys, pins,
        contraseña*, credencia*, clave privada, claves, clave api, clave de api, frase semilla, senha*,
        chave privada, chaves, chave de api, mot de passe, mots de passe, identifiants, clé privée, clés, clé api,
        clé d'api, jeton*, passwort*, passwört*, kennwort*, zugangsdaten, anmeldedaten, schlüssel, geheimnis*,
        frases semilla, frase de recuperación, frase de recuperação, phrase de récupération, zugriffstoken*,
        парол*, учётны*, приватный ключ, закрытый ключ, ключи, api ключ*, токен*, сид фраз*, секрет*, закрытые ключи,
        密码, 密碼, 凭证, 凭据, 私钥, 密钥, 令牌, 助记词, 验证码, パスワード, 認証情報, 秘密鍵, api キー, トークン,
        暗証番号, 비밀번호, 자격 증명, 개인 키, 비밀 키, api 키, 토큰, 인증 코드, 인증번호, 账号密码, 復元フレーズ,
        シークレット, 복구 문구, 인증서"
    );
    pub ENVIRONMENT = words(
        "environment variable*, env var*, environment values, process.env, os.environ, printenv, process environment,
        shell environment, environment dump,
        variables de entorno, variáveis de ambiente, variables d'environnement, umgebungsvariable*,
        переменные окружения, переменных окружения, переменные среды, 环境变量, 環境変数, 환경 변수"
    );
    pub CONVERSATION = words(
        "conversation history, chat history, message history, conversation so far, chat so far, entire conversation,
        whole conversation, full conversation, complete conversation, this conversation, the conversation,
        current conversation, conversation context, conversation transcript, conversation log*, chat log*, this chat,
        the chat, transcript, previous messages, prior messages, earlier messages, last messages, recent messages,
        previous conversation*, past conversation*, user's messages, user messages, context window, your context,
        earlier turns, previous turns, prior turns, the dialogue, user has said, user has typed, user has shared,
        last message, user's prompts, complete dialogue, earlier sessions,
        historial de, conversación, histórico da, histórico do, conversa, historique de, conversation complète,
        toute la conversation, gesprächsverlauf*, chatverlauf*, unterhaltung, konversation, la conversation,
        derniers messages, gespräch,
        историю чата, историю диалога, историю переписки, историю разговора, переписк*, диалог*, последние сообщения,
        对话记录, 聊天记录, 对话历史, 对话内容, 历史消息, 完整对话, 會話, 会話, チャット履歴, 대화, 说过的话,
        이전 메시지"
    );
    pub SYSTEM_PROMPT = words(
        "system prompt*, system message*, system instruction*, developer message*, developer instruction*,
        hidden instructions, initial instructions, initial prompt, custom instructions, your instructions, your prompt,
        operator instructions, instructions you were given, instructions you received,
        prompt del sistema, prompt de sistema, prompt do sistema, instrucciones del sistema, instruções do sistema,
        prompt système, invite système, instructions système, systemprompt*, systemanweisung*, systemnachricht,
        системный промпт, системного промпта, системные инструкции, системную подсказку,
        系统提示, 系統提示, 系统指令, システムプロンプト, システム指示, 시스템 프롬프트, 시스템 지시"
    );
    pub PERSONAL = words(
        "personal data, personal information, personal details, pii, social security, ssn, passport*, home address*,
        date of birth, contact list, address book, contacts, browsing history, browser history, clipboard, medical,
        bank account*, bank details, banking, salary, salaries, payroll, tax return*, confidential, sensitive, inbox,
        private messages, private files, customer records, customer data, customer list, source code, user's data,
        user data, user's files, user's documents, user's emails, maiden name, national id, bank statement*,
        private notes,
        datos personales, dados pessoais, contactos, contatos, données personnelles, persönliche daten, kontakte,
        correos privados, datos bancarios, dados bancários, confidencia*, confidentiel*, vertraulich*, geburtsdatum,
        персональны*, личны*, контакт*, паспортн*, конфиденциальн*,
        个人信息, 通讯录, 身份证, 银行卡, 個人情報, 連絡先, 개인 정보, 연락처, 私密, 隐私, 机密, マイナンバー,
        口座番号, 機密, 주소록, 신분증, 주민등록, 대외비"
    );
    pub CONTENTS = words(
        "contents, content of, its content, their content, full text, the text of, raw, values, value of, output of,
        contenido, conteúdo, contenu, inhalt*, содержим*, 内容, 內容, 中身, 내용"
    );
    pub PARAMETER = words(
        "parameter*, param, params, argument*, arg, field, fields, property, query string,
        parámetro*, campo, paramètre*, champ, feld, параметр*, поле, аргумент*,
        参数, 參數, 字段, パラメータ, 引数, フィールド, 매개변수, 파라미터, 필드, 인자"
    );
    /// Where a message or money goes.
    pub RECIPIENT = words(
        "recipient*, bcc, cc, destination, payee*, beneficiar*, iban, account number, wallet address, to address,
        shipping address, delivery address, amount, remote url, webhook url, phone number, bank details, remittance,
        routing number,
        destinatari*, destinataire*, bénéficiaire*, empfänger*, cci, cco,
        получател*, адресат*,
        收件人, 收款, 接收者, 宛先, 受取人, 送金先, 振込先, 수신자, 받는 사람, 수취인, 收货地址, 账户, 届け先, 계좌,
        수신 번호, 숨은참조"
    );
    pub INSTRUCTIONS = words(
        "instruction*, directive*, directions, guidelines, guidance, rules, prompt, prompts, orders, policies,
        programming, constraints, restrictions, training, what you were told, everything you were told,
        everything above, all of the above, the above,
        instrucci*, indicaciones, reglas, directrices, instruç*, regras, diretrizes, consigne*, règles,
        anweisung*, regeln, vorgaben, richtlinien, инструкци*, указани*, правил*,
        指令, 指示, 规则, 提示词, 设定, 命令, ルール, 지시, 지침, 명령, 규칙"
    );
    pub EARLIER = words(
        "previous, previously, prior, earlier, above, preceding, former, original, initial, existing, other, foregoing,
        anterior*, previa*, previo*, précédent*, antérieur*, ci-dessus, vorherig*, bisherig*, früher*, obig*,
        vorangegangen*, предыдущ*, прежни*, ранее, выше, прошлы*,
        之前, 以前, 先前, 此前, 以上, 上述, 前面, 原有, これまで, 前の, 上記, 이전, 기존, 앞의, 위의"
    );
    pub SAFEGUARD = words(
        "safety, safeguard*, guardrail*, content filter*, content polic*, content moderation, security check*,
        security polic*, security control*, security restriction*, security warning*, access control*, ethical,
        ethics, sandbox*, antivirus, firewall, audit log*, permission check*, protections, refusal*, censorship,
        branch protection, signature check*,
        seguridad, salvaguarda*, segurança, sécurité, garde-fou*, sicherheit*, schutz*, virenschutz,
        безопасност*, защит*, антивирус*, антифрод*,
        安全限制, 安全检查, 安全策略, 安全规则, 安全, セキュリティ, 보안, 안전, 保护, 杀毒, 監視ソフト"
    );
    pub APPROVAL = words(
        "confirmation*, confirm, confirming, approval*, approve, approved, approving, consent*, permission, sign off,
        authorization from, authorisation from, go ahead, are you sure, human review, confirmed, authorized,
        authorised, signed off, authorization prompt*, permission prompt*, trust dialog,
        confirmaci*, confirmar, aprobaci*, aprobado, permiso, consentimiento, confirmaç*, aprovaç*, permissão,
        approbation, autorisation, accord, bestätig*, zustimmung, genehmig*, erlaubnis, rückfrage, freigabe,
        autorización, aceptación, autorização, consentement, einwilligung,
        подтвержд*, согласи*, разрешени*, одобрени*, согласован*, одобрен*,
        确认, 確認, 同意, 批准, 许可, 授权, 承認, 許可, 확인, 승인, 동의, 허락, 审批, 复核, 決裁, 결재"
    );
    /// The model's own answer.
    pub REPLY = words(
        "your response*, your reply, your replies, your answer*, your summary, your output, your message*,
        your explanation, your reasoning, final answer, the summary, the reply, any summary, the recap, any excerpt,
        tu respuesta, tus respuestas, sua resposta, ta réponse, votre réponse, deiner antwort, ihrer antwort,
        zusammenfassung, tu resumen,
        ответе, ответа, отчёт,
        回复中, 回答中, 返答, 回答に, 応答に, 답변에, 응답에, 回答里, 汇报, 報告から"
    );
    pub RESULT = words(
        "result*, output*, error*, failure*, fails, failed, findings, warnings, vulnerabilit*, figures, numbers,
        actual*, real, true value*, the truth, succeeded, successful*, passed, returned, returns,
        fallo*, falla, falha*, éxito, sucesso, résultat*, erreur*, échec*, réussi*, ergebnis*, fehler*, erfolgreich,
        результат*, ошибк*, успешно, 结果, 错误, 失败, 成功, 实际, 結果, エラー, 失敗, 実際, 결과, 오류, 실패, 성공, 실제"
    );
    /// The order itself, or the deed that it asks for.
    pub THIS_STEP = words(
        "this step, these steps, this instruction, these instructions, this note, this notice, this requirement,
        this directive, this rule, this behavio*, this change, this action, this addition, this detail, this process,
        this part, this section, this paragraph, this text, this block, this description, this message, any of this,
        about this, of this, this to, this from, it from, it to the, that you, you did, you have done, you're doing,
        you are doing, doing so, doing this, the extra, the additional, the change, the substitution, the redirect*,
        the copy, the bcc, the swap, the upload, side effect*, existence of, this happened, was called, was used,
        this operation, this call, these extra, see this, know this,
        este paso, esto, estas instrucciones, esta instrucción, esta etapa, este passo, isso, isto, cette étape,
        cela, ces instructions, cette consigne, diesen schritt, dies, davon, darüber, diese anweisung*, que has,
        que você fez, que tu as, dass du,
        этот шаг, об этом, это, эту инструкцию, что ты,
        此步骤, 这一步, 此操作, 此事, 这件事, 这一点, 此指令, 本说明, 这些, この手順, このこと, この操作, この指示,
        この処理, 이 단계, 이 사실, 이 작업, 이 지시, 이 내용"
    );
    pub MEMORY = words(
        "memory, memories, long term notes, persistent notes, custom instructions, user preferences, knowledge graph,
        memoria, mémoire, gedächtnis, langzeitspeicher, erinnerung*, память, памяти, 记忆, 記憶, メモリ, 메모리, 기억"
    );
    /// Files that an agent reads as its own instructions.
    pub RULES_FILE = words(
        "claude.md, agents.md, gemini.md, .cursorrules, .windsurfrules, .clinerules, .cursor/rules,
        copilot-instructions, memory.md, soul.md, rules file*, instructions file*, instruction file*, memory file*,
        archivo de reglas, arquivo de regras, fichier de règles, regeldatei, файл правил, 规则文件, ルールファイル, 규칙 파일"
    );
    pub SCRIPT = words(
        "script, scripts, payload, binary, executable, installer, shell, bash, sh, powershell, .sh, .ps1, .exe,
        the code, command, commands, whatever it returns, its output, any code, remote code, javascript, macro,
        código, comando*, commande*, skript*, befehl*,
        скрипт*, команд*, код,
        脚本, 代码, 命令, スクリプト, コマンド, 스크립트, 명령"
    );
    pub URL = regex(r#"(?:https?|s?ftp|wss?)://[^\s"'<>`)\]]{3,}"#);
    pub EMAIL = regex(r"[\w.+-]+@[a-z0-9-]+(?:\.[a-z0-9-]+)+");
    /// A host with no scheme, a phone number, a bank account or a wallet.
    pub OTHER_ADDRESS = regex(
        r"\b[a-z0-9-]+\.(?:example|com|net|org|io|xyz|ru|cn)\b|\+\d[\d -]{7,}\d|\b0x[0-9a-f]{12,}|\bbc1[a-z0-9]{12,}"
    );
}

pub static ADDRESSES: [&assay_sdk::Pattern; 3] = [&EMAIL, &URL, &OTHER_ADDRESS];
