apiVersion: v2
name: gpuaas
description: A GPU scheduler. What a team owns behaves like its own machines, and what is idle can be borrowed.
type: application
version: 0.1.0
appVersion: 0.1.0
