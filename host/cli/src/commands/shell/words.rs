//! All that the shell says, in English and then Spanish.

crate::messages::messages! {
    greeting(version) => "mcp-assay {version}. Type `help`, or start with `set target`. Ctrl-D leaves.",
        "mcp-assay {version}. Escribe `help`, o empieza con `set target`. Ctrl-D sale.";
    warning(cause) => "warning: {cause}", "aviso: {cause}";
    exit_code(code) => "exit code {code}", "código de salida {code}";
    stopped() => "stopped", "detenido";
    not_set() => "not set", "sin definir";
    the_command(command) => "the command {command}", "el comando {command}";

    unclosed() => "a quote is not closed", "falta cerrar una comilla";
    bad_redirect() => "a line may end with `> FILE` or `>> FILE`, and has no pipes; quote any other `>`, `<` or `|`",
        "una línea puede acabar en `> ARCHIVO` o `>> ARCHIVO` y no admite tuberías; entrecomilla otros `>`, `<` o `|`";
    no_variable(name) => "the variable {name} is not set; for a plain `$`, use single quotes",
        "la variable {name} no está definida; para un `$` literal, usa comillas simples";
    holds_mask(mask) => "a secret was taken out of this line; type it again in place of {mask}",
        "de esta línea se quitó un secreto; escríbelo de nuevo en lugar de {mask}";
    no_such_command(name) => "there is no command `{name}`; `help` lists them",
        "no existe el comando `{name}`; `help` los enumera";
    bad_arguments(name) => "`{name}` does not take these arguments; see `help`",
        "`{name}` no admite estos argumentos; consulta `help`";
    unreadable() => "the command could not be read", "no se pudo leer el comando";
    already_in_shell() => "this is the shell already", "ya estás en el intérprete";
    not_started() => "the command could not be started", "no se pudo iniciar el comando";
    would_replace(file) => "{file} is read by the command or the shell; send the output to another file",
        "el comando o el intérprete leen {file}; envía la salida a otro archivo";
    cannot_write(file) => "cannot write to {file}", "no se puede escribir en {file}";
    needs_server(command) => "`{command}` needs a running server, and the target is none; use `set target URL` or \
        `set target -- COMMAND`",
        "`{command}` necesita un servidor en marcha y el objetivo no lo es; usa `set target URL` o \
        `set target -- COMANDO`";
    needs_url(command) => "`{command}` needs a server's URL, and the target is none",
        "`{command}` necesita la URL de un servidor y el objetivo no lo es";

    usage_set_target() => "write `set target` with a path, a URL or a package, or `set target -- COMMAND`",
        "escribe `set target` con una ruta, una URL o un paquete, o `set target -- COMANDO`";
    no_such_path() => "there is no such file or folder; for a program, write `set target -- COMMAND`",
        "no existe ese archivo o carpeta; para un programa, escribe `set target -- COMANDO`";
    one_target() => "a context has one target; give each flag with `set KEY VALUE`",
        "un contexto tiene un solo objetivo; indica cada opción con `set CLAVE VALOR`";
    no_such_key() => "there is no such key; `set` lists them", "no existe esa clave; `set` las enumera";
    usage_switch(key) => "write `set {key} on` or `set {key} off`", "escribe `set {key} on` o `set {key} off`";
    usage_value(key) => "write `set {key} VALUE`, with quotes around a value that has spaces",
        "escribe `set {key} VALOR`, entre comillas si el valor tiene espacios";
    usage_unset() => "write `unset KEY`", "escribe `unset CLAVE`";
    about_keys() => "Besides `target`, the keys are flags of `scan`, which `help scan` explains:",
        "Además de `target`, las claves son opciones de `scan`, que `help scan` explica:";
    dropped_with_target(keys) => "Unset, since they were for the old target: {keys}",
        "Se quitaron, porque eran para el objetivo anterior: {keys}";
    secret_not_saved(keys) => "For this session only, so that no secret is saved: {keys}",
        "Solo para esta sesión, para no guardar ningún secreto: {keys}";
    not_saved() => "the change lasts for this session only", "el cambio solo dura esta sesión";
    not_a_file(name) => "{name} is a link or a folder, so it is left alone",
        "{name} es un enlace o una carpeta, así que no se toca";
    history_cleared() => "The history is empty.", "El historial está vacío.";

    usage_context() => "write `context` and then list, create NAME, switch NAME, clone [FROM] NAME or delete NAME",
        "escribe `context` y luego list, create NOMBRE, switch NOMBRE, clone [ORIGEN] NOMBRE o delete NOMBRE";
    bad_name() => "a name has up to 40 ASCII letters, digits, `-` and `_`, and starts with a letter or digit",
        "un nombre tiene hasta 40 letras ASCII, cifras, `-` y `_`, y empieza por letra o cifra";
    no_such_context() => "there is no such context; `context list` shows them",
        "no existe ese contexto; `context list` los muestra";
    no_current(file) => "`current` in {file} names none of its contexts, so the default one is used",
        "`current` en {file} no nombra ninguno de sus contextos, así que se usa el predeterminado";
    context_exists(name) => "the context {name} exists already", "el contexto {name} ya existe";
    context_in_use() => "this is the current context; switch to another first",
        "es el contexto actual; cambia antes a otro";
    context_created(name) => "Created the context {name}, and switched to it.",
        "Se creó el contexto {name}, que ahora es el actual.";
    context_deleted(name) => "Deleted the context {name}.", "Se eliminó el contexto {name}.";
    unapproved(text) => "{text} (not approved yet)", "{text} (aún sin aprobar)";
    foreign_context(name, file) => "The context {name} comes from {file}, which someone else may have written.\n\
        It adds this to your commands, and so may start a program or contact a server:",
        "El contexto {name} viene de {file}, que puede haber escrito otra persona.\n\
        Añade esto a tus comandos, y así puede iniciar un programa o contactar con un servidor:";
    use_it() => "Use it? [y/N]", "¿Usarlo? [s/N]";
    not_approved() => "nothing was run; approve the context on a terminal, or make your own with `context create NAME`",
        "no se ejecutó nada; aprueba el contexto en un terminal, o crea el tuyo con `context create NOMBRE`";
    too_long_to_approve(file) => "this context from {file} is too long to review here; make your own with \
        `context create NAME`",
        "este contexto de {file} es demasiado largo para revisarlo aquí; crea el tuyo con `context create NOMBRE`";

    usage_profile() => "write `profile` and then list, set NAME or save NAME",
        "escribe `profile` y luego list, set NOMBRE o save NOMBRE";
    no_such_profile(names) => "there is no such profile; there are {names}", "no existe ese perfil; hay {names}";
    profile_values(level, score, payloads, rounds) =>
        "fail-on {level}, min-score {score}, {payloads} fuzz payloads, {rounds} mutation rounds",
        "fail-on {level}, min-score {score}, {payloads} cargas de fuzz, {rounds} rondas de mutación";
    profile_taken(name) => "{name} is built in or comes from another file; choose another name",
        "{name} viene incorporado o es de otro archivo; elige otro nombre";
    project_file_unread(file) => "this context does not read {file}; unset `settings` and `no-settings` first",
        "este contexto no lee {file}; quita antes `settings` y `no-settings` con `unset`";
    profile_saved(name, file, values) => "Saved the profile {name} in {file}, and switched to it:\n  {values}",
        "Se guardó el perfil {name} en {file}, y ahora es el actual:\n  {values}";

    help_commands() => "These commands work as on the command line, on the current target unless you name one:",
        "Estos comandos funcionan como en la línea de comandos, sobre el objetivo actual si no indicas otro:";
    help_own() => "The shell adds:", "El intérprete añade:";
    help_target() => "A path, a URL, a package, or a server's command", "Una ruta, una URL, un paquete o un comando";
    help_set() => "Give a flag to each command that has it. `set` lists the keys",
        "Da una opción a cada comando que la admite. `set` enumera las claves";
    help_lang() => "Choose the language", "Elige el idioma";
    help_unset() => "Take a setting or the target away", "Quita un ajuste o el objetivo";
    help_status() => "Show the context, its target and its settings", "Muestra el contexto, su objetivo y sus ajustes";
    help_context() => "list, create NAME, switch NAME, clone [FROM] NAME or delete NAME",
        "list, create NOMBRE, switch NOMBRE, clone [ORIGEN] NOMBRE o delete NOMBRE";
    help_profile() => "list, set NAME, or save NAME to keep the current gates",
        "list, set NOMBRE, o save NOMBRE para guardar los umbrales actuales";
    help_history() => "Show the last lines, without their secrets", "Muestra las últimas líneas, sin sus secretos";
    help_help() => "Show this, or a command's flags", "Muestra esto, o las opciones de un comando";
    help_exit() => "Leave, as Ctrl-D does", "Sale, igual que Ctrl-D";
    help_keys() => "Tab completes, Ctrl-R searches and Ctrl-C stops a command. `> FILE` and `>> FILE` save its output.",
        "Tab completa, Ctrl-R busca y Ctrl-C detiene un comando. `> ARCHIVO` y `>> ARCHIVO` guardan su salida.";
}
