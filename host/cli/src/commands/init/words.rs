//! All that `init` says, in English and then Spanish.

crate::messages::messages! {
    wrote(file) => "Wrote {file}", "Se escribió {file}";
    kept(file) => "Kept {file}, which exists already", "Se conservó {file}, que ya existe";
    taken(file) => "{file} exists already, so nothing was written; name an empty or new folder",
        "{file} ya existe, así que no se escribió nada; indica una carpeta vacía o nueva";
    cannot_write(file) => "cannot write {file}", "no se puede escribir {file}";
    name_the_action(file, placeholder) =>
        "In {file}, replace {placeholder} with the repository that you take mcp-assay from.",
        "En {file}, sustituye {placeholder} por el repositorio del que obtienes mcp-assay.";
    next() => "Next:", "A continuación:";
}
