//! What `environment()` gives in each cloud.

use armplan_resource::Cloud;

/// The object, as JSON text.
pub fn of(cloud: Cloud) -> String {
    let pick = |public, government, china| match cloud {
        Cloud::Public => public,
        Cloud::UsGovernment => government,
        Cloud::China => china,
    };
    let name = pick("AzureCloud", "AzureUSGovernment", "AzureChinaCloud");
    let core = pick("core.windows.net", "core.usgovcloudapi.net", "core.chinacloudapi.cn");
    let gallery =
        pick("gallery.azure.com", "gallery.usgovcloudapi.net", "gallery.chinacloudapi.cn");
    let graph = pick("graph.windows.net", "graph.windows.net", "graph.chinacloudapi.cn");
    let batch =
        pick("batch.core.windows.net", "batch.core.usgovcloudapi.net", "batch.chinacloudapi.cn");
    let media =
        pick("rest.media.azure.net", "rest.media.usgovcloudapi.net", "rest.media.chinacloudapi.cn");
    let registry = pick("azurecr.io", "azurecr.us", "azurecr.cn");
    let front_door = pick("azurefd.net", "azurefd.us", "azurefd.cn");
    let vault = cloud.vault_domain();
    let sql =
        pick("database.windows.net", "database.usgovcloudapi.net", "database.chinacloudapi.cn");
    let lake = pick(r#""activeDirectoryDataLake": "https://datalake.azure.net/","#, "", "");
    let lake_suffixes = pick(
        r#""azureDatalakeAnalyticsCatalogAndJob": "azuredatalakeanalytics.net",
           "azureDatalakeStoreFileSystem": "azuredatalakestore.net","#,
        "",
        "",
    );
    let (portal, arm, login) = (cloud.portal(), cloud.arm_endpoint(), cloud.login_endpoint());
    let images = "https://raw.githubusercontent.com/Azure/azure-rest-api-specs/master/\
                  arm-compute/quickstart-templates";
    format!(
        r#"{{
            "name": "{name}",
            "gallery": "https://{gallery}/",
            "graph": "https://{graph}/",
            "portal": "{portal}",
            "graphAudience": "https://{graph}/",
            {lake}
            "batch": "https://{batch}/",
            "media": "https://{media}",
            "sqlManagement": "https://management.{core}:8443/",
            "vmImageAliasDoc": "{images}/aliases.json",
            "resourceManager": "{arm}/",
            "authentication": {{
                "loginEndpoint": "{login}/",
                "audiences": ["https://management.{core}/", "{arm}/"],
                "tenant": "common",
                "identityProvider": "AAD"
            }},
            "suffixes": {{
                "acrLoginServer": ".{registry}",
                {lake_suffixes}
                "azureFrontDoorEndpointSuffix": "{front_door}",
                "keyvaultDns": ".{vault}",
                "sqlServerHostname": ".{sql}",
                "storage": "{core}"
            }}
        }}"#
    )
}
