//! All that `play` says, in English and then Spanish.

crate::messages::messages! {
    waiting_failed(cause) => "the server's tools could not be listed: {cause}",
        "no se pudieron obtener las herramientas del servidor: {cause}";
    no_tools() => "the server has no tools", "el servidor no tiene herramientas";
    no_such_tool() => "the server has no such tool; `list` shows them",
        "el servidor no tiene esa herramienta; `list` las muestra";
    no_such_first_tool(names) => "the server has no such tool; it has {names}",
        "el servidor no tiene esa herramienta; tiene {names}";
    how_to_choose() => "Give a tool's name or number. `list` shows them again, and Ctrl-D leaves.",
        "Indica el nombre o el número de una herramienta. `list` las muestra de nuevo y Ctrl-D sale.";
    tool_prompt() => "tool>", "herramienta>";
    may_change() => "may change things", "puede hacer cambios";
    flagged() => "FLAGGED", "SEÑALADA";
    bad_json(cause) => "what follows the name is no JSON object: {cause}",
        "lo que sigue al nombre no es un objeto JSON: {cause}";

    required() => "required", "obligatorio";
    optional() => "optional", "opcional";
    by_default(value) => "default {value}", "por defecto {value}";
    as_list() => "with commas, or as JSON", "con comas, o como JSON";
    as_json() => "as JSON", "como JSON";
    answer_needed() => "this one is required; \"\" is an empty text, and Ctrl-C goes back",
        "este es obligatorio; \"\" es un texto vacío y Ctrl-C vuelve atrás";
    refused_by_schema(causes) => "the schema refuses it: {causes}", "el esquema lo rechaza: {causes}";
    breaks_schema(causes) => "warning: these arguments break the schema: {causes}",
        "aviso: estos argumentos incumplen el esquema: {causes}";
    call_it() => "It is not annotated read-only. Call it? [y/N]", "No está marcada como de solo lectura. ¿Llamarla? [s/N]";
    not_called() => "It was not called.", "No se llamó.";
    needs_yes() => "the tool is not annotated read-only; off a terminal, add --yes to call it",
        "la herramienta no está marcada como de solo lectura; fuera de un terminal, añade --yes para llamarla";
    input_ended() => "the input ended before the arguments did", "la entrada terminó antes que los argumentos";

    result(milliseconds) => "Result, in {milliseconds} ms:", "Resultado, en {milliseconds} ms:";
    tool_error(milliseconds) => "The tool reports an error, in {milliseconds} ms:",
        "La herramienta informa de un error, en {milliseconds} ms:";
    refusal(milliseconds) => "The server refused the call, in {milliseconds} ms:",
        "El servidor rechazó la llamada, en {milliseconds} ms:";
    no_reply(milliseconds) => "No reply, after {milliseconds} ms:", "Sin respuesta, tras {milliseconds} ms:";
    server_gone() => "the server has ended, or its connection broke", "el servidor terminó, o se cortó su conexión";
    media(kind, format, length) => "[{kind}, {format}, {length} characters of base64]",
        "[{kind}, {format}, {length} caracteres de base64]";
    more_text(count) => "{count} more characters were checked and not shown; --raw shows them.",
        "Se revisaron {count} caracteres más que no se muestran; --raw los muestra.";
    on_definition() => "Findings on the tool's definition:", "Hallazgos en la definición de la herramienta:";
    on_call() => "Findings on your arguments:", "Hallazgos en tus argumentos:";
    on_reply() => "Findings on the reply:", "Hallazgos en la respuesta:";
    clean_reply() => "No findings on the reply.", "Sin hallazgos en la respuesta.";
    unchecked(cause) => "it could not be checked: {cause}", "no se pudo revisar: {cause}";
}
