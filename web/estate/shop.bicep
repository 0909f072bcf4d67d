param location string = resourceGroup().location
param withExports bool = true

var tags = { team: 'shop' }

resource logs 'Microsoft.OperationalInsights/workspaces@2023-09-01' existing = {
  name: 'log-platform'
  scope: resourceGroup('rg-platform')
}

resource insights 'Microsoft.Insights/components@2020-02-02' = {
  name: 'appi-shop'
  location: location
  tags: tags
  kind: 'web'
  properties: { Application_Type: 'web', WorkspaceResourceId: logs.id }
}

resource plan 'Microsoft.Web/serverfarms@2023-12-01' = {
  name: 'plan-shop'
  location: location
  tags: tags
  sku: { name: 'P1v3' }
}

resource app 'Microsoft.Web/sites@2023-12-01' = {
  name: 'app-shop'
  location: location
  tags: tags
  properties: { serverFarmId: plan.id, httpsOnly: true }
}

resource assets 'Microsoft.Storage/storageAccounts@2023-05-01' = {
  name: 'stshopassets'
  location: location
  tags: tags
  kind: 'StorageV2'
  sku: { name: 'Standard_ZRS' }
}

resource exports 'Microsoft.Storage/storageAccounts@2023-05-01' = if (withExports) {
  name: 'stshopexports'
  location: location
  tags: tags
  kind: 'StorageV2'
  sku: { name: 'Standard_LRS' }
}
