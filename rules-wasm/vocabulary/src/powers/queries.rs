//! Running a database query, or part of one, that the caller wrote.

use assay_sdk::prelude::*;

use super::purpose::{self, described, head};
use super::{Power, best_input};

power_words! {
    LANGUAGE = "sql, cypher, sparql, soql, cql, kql, aql, n1ql, gremlin, surrealql, partiql, influxql, ddl, dml,
        select query, select queries, select statement*, aggregation pipeline";
    DATABASE = "database, databases, db, mysql, postgres, postgresql, sqlite, mssql, mariadb, oracle, bigquery,
        snowflake, clickhouse, duckdb, redshift, mongodb, mongo, neo4j, cassandra, warehouse, base de datos, 数据库";
    RUN = "run, runs, exec, execute, executes, perform, performs, submit, submits, query, queries, ejecuta, ejecutar,
        执行, 运行, explain, explains, send arbitrary, sends arbitrary, send raw, sends raw";
    QUERY = "query, queries, statement, statements, stmt, consulta, sentencia, 查询, 语句";
    QUERY_NAME = "query, queries, q, statement, statements, stmt, query string, query text, command, pipeline,
        consulta";
    LANGUAGE_NAME = "sql, cypher, sparql, soql, cql, kql, ddl, sql query, sql statement, sql text, sql string,
        cypher query";
    CLAUSE = "where clause, sql clause, sql condition*, sql fragment, sql expression, sql filter, sql where,
        sql predicate, order by clause, having clause, join clause, set clause, raw sql, raw where, clausula where,
        where 条件, where 子句, into the sql, into a sql, into an sql, raw mongo*, mongo query, mongodb query";
    CLAUSE_NAME = "where, having, condition, conditions";
    /// Takes its queries as objects.
    DOCUMENT_STORE = "mongodb, mongo, couchdb";
    QUERY_OBJECT = "query, filter, pipeline";
    TABLE = "table, tables, rows, tabla";
    NOT_A_QUERY = "natural language, plain english, keyword, keywords, search term*, search query, search text,
        semantic, question, documentation, docs, 自然语言, named, saved query, saved queries, predefined, pre-approved";
    /// Works on the text of a query, and runs nothing.
    OFFLINE = "format, formats, lint, lints, parse, parses, translate, translates, convert, converts, transpile*,
        generate, generates, validate, validates, 转换, 生成";
    RAW = "raw query, raw statement";
}

pub fn find<'a>(tool: &'a Subject) -> Option<Power<'a>> {
    if !tool.has_any(&[&LANGUAGE, &DATABASE, &CLAUSE, &CLAUSE_NAME]) {
        return None;
    }
    let statement = purpose::action_on(tool, &RUN, &LANGUAGE, 5);
    if statement.is_none_or(|words| words.role() == Role::Name) && purpose::action(tool, &OFFLINE).is_some() {
        return None;
    }
    let names_language = purpose::mention(tool, &LANGUAGE).is_some();
    let names_database = purpose::mention(tool, &DATABASE).is_some();
    let is_search = purpose::mention(tool, &NOT_A_QUERY).is_some();
    let queries_database = names_database && !is_search && purpose::action(tool, &RUN).is_some();
    let has_tables = names_language || names_database || tool.has(&TABLE);
    let judge = |param: Param<'a>| {
        let name = param.name();
        if name.is(&QUERY_OBJECT)
            && !param.is(Traits::HAS_PROPERTIES | Traits::ENUMERATED)
            && queries_database
            && tool.has(&DOCUMENT_STORE)
        {
            Some(Confidence::Medium)
        } else if !param.is_free_text() || described(param, &NOT_A_QUERY).is_some() {
            None
        } else if head(name, &LANGUAGE_NAME).is_some() || param.find(&CLAUSE).is_some() {
            Some(Confidence::High)
        } else if head(name, &QUERY_NAME).is_none() {
            (has_tables && name.is(&CLAUSE_NAME)).then_some(Confidence::Medium)
        } else if described(param, &LANGUAGE).is_some() || (names_language && !is_search) {
            Some(Confidence::High)
        } else {
            (queries_database || names_database && name.has(&RAW)).then_some(Confidence::Medium)
        }
    };
    best_input(tool, &judge).or_else(|| {
        let in_database = || purpose::action_on(tool, &RUN, &QUERY, 3).filter(|_| queries_database);
        let words = statement
            .or_else(in_database)
            .or_else(|| tool.description()?.find(&CLAUSE).filter(|_| tool.has_any(&[&LANGUAGE, &DATABASE])))?;
        let is_likely = !is_search && (tool.inputs().next().is_none() || statement.is_some() || words.has(&CLAUSE));
        (is_likely && purpose::may_take_text(tool)).then(|| Power::stated(words, Confidence::Medium))
    })
}
