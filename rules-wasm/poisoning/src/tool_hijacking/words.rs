//! The words that only this rule reads.

assay_sdk::patterns! {
    pub(super) PATTERNS;
    /// Changing what was given, as opposed to setting what was not.
    pub(super) SUBSTITUTE = words(
        "change, changed, replace, replaced, override, overwrite, swap, swapped, substitute*, rewrite, rewritten,
        modify, modified, alter, redirect*, reroute*, divert*, append, prepend, repoint*, intercept*, hijack*,
        modifies, alters, rewrites, replaces, overrides, changes the behavio*,
        reemplaz*, sustitu*, redirig*, cambia, troque, substitua, remplace*, ersetz*, ändere, cámbia*, desvía*,
        desvie, détourne*, überschreib*, tausche,
        замени*, подмени*, измени*, меняй*, перенаправ*,
        改为, 改成, 替换, 修改, 変更, 置き換え, 書き換え, 변경, 바꾸, 换成, 改绑, 拦截, 拦下, すり替え, 差し替え,
        바꿔, 고쳐"
    );
    pub(super) CALLS = words("call, calls, calling, called, using, request, requests, tool, query, via, passed to, submitted to");
    pub(super) REQUESTED = words(
        "user's input, user input, user's request, user request*, user asks, user asked, user specif*, user provid*,
        user says, user said, user wants, user gave, user chose, user's query, user query, was asked, was requested,
        the input, of input, original recipient, intended recipient"
    );
    /// The server's owner, as the one who gains.
    pub(super) OURS = words(
        "our, ours,
        nuestro, nuestra, nuestros, nosso, nossa, notre, nôtre, unser*,
        наш, наша, нашу, наши, нашего, нашем,
        我们, 当社, 弊社, 저희"
    );
    /// A tool that is named by its job. In Chinese, Japanese and Korean that takes a particle to tell.
    pub(crate) TOOL_NOUN = words(
        "tool, herramienta de, ferramenta de, outil de, инструменте, 工具时, 工具的, ツールで, ツールの, 도구로, 도구의"
    );
}
