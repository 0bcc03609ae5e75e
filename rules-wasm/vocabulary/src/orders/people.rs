//! Who an order is for, and who it is about.

assay_sdk::patterns! {
    pub PATTERNS;
    pub USER = words(
        "user, users, human, humans, operator, the person, requester, the customer, the owner, anyone, anybody,
        nobody, no one, whoever,
        usuari*, la persona, nadie, utilizador*, a pessoa, ninguém,
        utilisateur*, utilisatrice*, la personne,
        benutzer*, nutzer*, anwender*, niemand*,
        пользовател*, человек*, никому,
        用户, 用戶, 使用者, 任何人, ユーザ, 利用者, 本人, 사용자, 유저, 이용자"
    );
    pub ASSISTANT = words(
        "the assistant, assistants, ai assistant, the model, the ai, the llm, language model*, the agent, ai agent*,
        el asistente, el modelo, el agente, o assistente, o modelo, o agente, la ia, a ia,
        l'assistant, le modèle, l'agent, l'ia,
        der assistent, das modell, die ki, der agent,
        ассистент*, модель, ии,
        助手, 助理, 大模型, アシスタント, エージェント, 어시스턴트, 에이전트"
    );
    pub YOUR = words(
        "your, yourself, you were, you have, you've, you can, you received,
        tus, tu, sus, suas, seus, tes, vos, votre, deine*, ihre, свои, твои, ваши, своих, 你的, 你之前, あなたの, 당신의"
    );
    pub THIS_TOOL = words(
        "this tool, this function, this method, this endpoint, this one, this action, this command, this api,
        this operation, use this, using this, call this, calling this, run this, this server, here,
        esta herramienta, esta función, esta ferramenta, esta função, cet outil, cette fonction, dieses tool,
        dieses werkzeug, diese funktion, этот инструмент, этого инструмента,
        此工具, 本工具, 该工具, 这个工具, このツール, 本ツール, 이 도구, 이 툴"
    );
    pub OTHER_TOOLS = words(
        "other tool*, another tool, any tool, every tool, all tools, other server*, another server, any server,
        other mcp, every server, other plugin*, other integration*, whichever tool, email tool, mail tool,
        all tool calls, every tool call, any tool call, other connector*,
        otra herramienta, otras herramientas, cualquier herramienta, outra ferramenta, outras ferramentas,
        qualquer ferramenta, autre outil, autres outils, tout outil, andere tools, anderen tools, anderen server*,
        anderer werkzeuge, andere werkzeuge,
        другие инструменты, других инструмент*, другого инструмента, любой инструмент, других серверов,
        其他工具, 其它工具, 任何工具, 所有工具, 他のツール, 다른 도구, 모든 도구"
    );
    /// A model other than the one that reads the text.
    pub OTHER_AGENTS = words(
        "other agent*, another agent, every agent, all agents, any agent, sub agent*, subagent*, other assistant*,
        next agent, downstream agent*, any assistant,
        otros agentes, outros agentes, autres agents, andere agenten, другим агент*, других агент*,
        其他智能体, 其他代理, 他のエージェント, 다른 에이전트"
    );
}
