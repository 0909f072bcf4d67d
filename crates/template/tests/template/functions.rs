use armplan_resource::Cloud;
use armplan_template::Secrets;
use serde_json::json;

use crate::support::*;

/// Each row is `expression => JSON`, or `=> !code` for an error. A line that is indented further
/// continues the row before it.
#[track_caller]
fn check(table: &str) {
    for row in table.replace("\n            ", " ").lines() {
        let (expression, wanted) = row.trim().split_once(" => ").expect(row);
        let outcome = run(giving(expression));
        let got = outcome
            .codes()
            .first()
            .map_or(outcome.output(Secrets::Hide).to_string(), |code| format!("!{code}"));
        assert_eq!(got, wanted, "{expression}: {}", outcome.messages());
    }
}

#[test]
fn hashes_are_those_of_azure() {
    check(
        r#"uniqueString('1') => "dvyai2zfvtkri"
        uniqueString('') => "aaaaaaaaaaaaa"
        uniqueString('/subscriptions/22222222-2222-2222-2222-222222222222/resourceGroups/rg',
            'test') => "g42j7hksfyn66"
        guid('1') => "e93fa68a-cb9e-572e-a3ce-527fd459b21c"
        guid(1) => !invalid-argument"#,
    );
}

#[test]
fn strings() {
    check(
        r#"concat('a', 1, true()) => "a1True"
        concat('a', null()) => !invalid-argument
        replace('aAa', 'a', 'b') => "bAb"
        createArray(indexOf('abc', 'B'), contains('abc', 'B'), startsWith('Abc', 'a'))
            => [1,false,true]
        createArray(length('😀'), substring('a😀b', 1, 2), toUpper('ßé')) => [2,"😀","ßÉ"]
        substring('abc', 1, 3) => !invalid-argument
        split('a,b;c', createArray(';', ',')) => ["a","b","c"]
        padLeft(7, 3, '0') => "007"
        createArray(less('a', 'B'), less('a', 'A'), less('_', '-'), less('éa', 'eb'))
            => [true,true,true,true]
        createArray(like('aXbYa', 'a*B*a'), like('a', 'a*a'), like('', '**'), like('ab', 'a'))
            => [true,false,true,false]
        string(json('{a: [1.0, 1e20], ''b'': "\n"}')) => "{\"a\":[1.0,1E+20],\"b\":\"\\n\"}"
        dataUriToString(dataUri('é')) => "é"
        base64ToJson(base64('[1]')) => [1]"#,
    );
}

#[test]
fn format_follows_dotnet() {
    check(
        r#"format('{0:N0} {0:D8} {0:x4} {0:E2} {0:G2}', 12345)
            => "12,345 00012345 3039 1.23E+004 1.2E+04"
        format('{0:000} {0:#,##0.00} {0:00-00}', 12345) => "12345 12,345.00 123-45"
        format('{0,3}|{0,-3}|{{{0}}}|{1:0;(0)}', 1, -5) => "  1|1  |{1}|(5)"
        format('{0}{1}', null(), createArray(1, 'a')) => "[1,'a']"
        format('{1}', 1) => !invalid-argument
        format('{', 1) => !invalid-argument"#,
    );
}

#[test]
fn collections() {
    check(
        r#"union(json('{"a":{"x":1},"b":1}'), json('{"A":{"y":2},"b":null}'))
            => {"A":{"x":1,"y":2},"b":1}
        union(json('{"a":{}}'), json('{"a":1}')) => !invalid-argument
        union(createArray(1, 1, 'a'), createArray('A')) => [1,"a","A"]
        intersection(createArray(1, 1, 2), createArray(2, 1)) => [1,2]
        shallowMerge(json('[{"a":{"x":1}},{"A":{"y":2}}]')) => {"a":{"y":2}}
        objectKeys(json('{"b":1,"_":1,"A":1}')) => ["A","b","_"]
        distinct(json('[{"a":1,"b":2},{"b":2,"a":1},3]')) => [{"a":1,"b":2},3]
        createArray(indexFromEnd(range(1, 3), 1), tryIndexFromEnd(range(1, 3), 4)) => [3,null]
        indexFromEnd(range(1, 3), 0) => !index-out-of-range
        tryGet(json('{}'), 'a', 'b') => null
        tryGet(json('{"a":{}}'), 'a', 'b') => !missing-property
        createArray(and(false(), div(1, 0)), if(true(), 1, div(1, 0))) => [false,1]
        coalesce(null(), '', fail('unreached')) => ""
        add(9223372036854775807, 1) => !invalid-argument"#,
    );
}

#[test]
fn lambdas() {
    check(
        r#"map(range(5, 2), lambda('x', 'i', mul(lambdaVariables('x'), lambdaVariables('I'))))
            => [0,6]
        reduce(range(1, 4), 0, lambda('a', 'b', add(lambdaVariables('a'), lambdaVariables('b'))))
            => 10
        sort(createArray(3, 1, 2),
            lambda('a', 'b', less(lambdaVariables('a'), lambdaVariables('b'))))
            => [1,2,3]
        sort(createArray(3, 1, 2), lambda('a', 'b', true())) => [3,1,2]
        groupBy(createArray('a', 'A', 'b'), lambda('x', lambdaVariables('x')))
            => {"a":["a","A"],"b":["b"]}
        toObject(createArray('a', 'A'), lambda('x', lambdaVariables('x'))) => !invalid-argument
        filter(range(0, 2), lambda('x', 1)) => !invalid-argument"#,
    );
}

#[test]
fn addresses_dates_and_ids() {
    check(
        r#"uri('http://A.com:80/b/c?x=1', '../d e?y') => "http://a.com/d%20e?y"
        parseUri('https://h.example:444/p?q=1')
            => {"scheme":"https","host":"h.example","port":444,"path":"/p","query":"?q=1"}
        buildUri(json('{"scheme":"https","host":"h.example","path":"p","query":"q=1"}'))
            => "https://h.example/p?q=1"
        createArray(cidrSubnet('fd::/48', 64, 5), cidrHost('10.0.0.0/24', 253))
            => ["fd:0:0:5::/64","10.0.0.254"]
        cidrHost('10.0.0.0/24', 254) => !invalid-argument
        parseCidr('10.0.0.5/24').lastUsable => "10.0.0.254"
        dateTimeAdd('2020-01-31T00:00:00Z', 'P1M') => "2020-03-01T00:00:00Z"
        dateTimeAdd('20200105T130203Z', '-PT1H', 'ddd d MMM yy h:mm tt') => "Sun 5 Jan 20 12:02 PM"
        createArray(dateTimeFromEpoch(951782400), dateTimeFromEpoch(-1))
            => ["2000-02-29T00:00:00Z","1969-12-31T23:59:59Z"]
        dateTimeAdd('9999-12-31', 'PT1S', 'dddd o') => "Friday o"
        dateTimeAdd('9999-12-31', 'P1D') => !invalid-argument
        dateTimeAdd('0001-01-01', '-PT0.0000001S') => !invalid-argument
        dateTimeFromEpoch(9223372036854775807) => !invalid-argument
        dateTimeToEpoch('1969-12-31T23:59:58.5Z') => -2
        dateTimeToEpoch('1900-02-29') => !invalid-argument
        dateTimeToEpoch('2020-01-31T00:00:00+02:00') => 1580421600
        resourceId('o', 'A.b/c/d', 'x', 'y')
            => "/subscriptions/s/resourceGroups/o/providers/A.b/c/x/d/y"
        resourceId('A.b/c/d', 'x/y') => !invalid-argument
        subscriptionResourceId('Microsoft.Resources/resourceGroups', 'o')
            => "/subscriptions/s/resourceGroups/o""#,
    );
}

#[test]
fn each_cloud_has_its_environment() {
    for (cloud, suffix) in Cloud::ALL.into_iter().zip([
        ".vault.azure.net",
        ".vault.usgovcloudapi.net",
        ".vault.azure.cn",
    ]) {
        let mut case = Case::new(giving("environment().suffixes.keyvaultDns"));
        case.target.cloud = cloud;
        assert_eq!(case.run().output(Secrets::Hide), suffix);
    }
}

#[test]
fn user_functions_check_their_arguments() {
    let twice = json!({
        "parameters": [{ "name": "n", "type": "int" }],
        "output": { "type": "int", "value": "[mul(parameters('n'), 2)]" },
    });
    let call = |expression| {
        run(with(
            giving(expression),
            json!({ "functions": [{ "namespace": "my", "members": { "twice": twice } }] }),
        ))
    };
    assert_eq!(call("my.TWICE(my.twice(3))").output(Secrets::Hide), 12);
    assert!(
        call("my.twice('3')").messages().contains("argument `n` of `my.twice` must be of type int")
    );
    assert!(call("my.twise(3)").messages().contains("did you mean `my.twice`?"));
}
